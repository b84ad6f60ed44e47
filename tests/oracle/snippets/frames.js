// On frames.html

const frame = page.frameLocator('#far')
await frame.getByLabel('Amount').fill('12')
await frame.getByRole('button', {name: 'Pay'}).click()

await page.frameLocator('#far').frameLocator('iframe').getByText('Press').click()

await page.getByTitle('Payment').contentFrame().locator('button').click()

return [await page.frameLocator('iframe').last().locator('label').innerText(), await page.frameLocator('#near').owner().getAttribute('name')]

return page.frameLocator('iframe').locator('button').first().innerText() // throws

return page.frames().map(frame => [frame.name(), frame.url(), frame.parentFrame()?.name()])

const frame = page.frame('profile')
await frame.fill('#name', 'Ada')
await frame.check('#terms')
return frame.inputValue('#name')

const frame = page.frame({url: /nested/})
return [await frame.title(), await frame.evaluate(() => location.pathname), frame.childFrames().length, page.frame('nothing')]

const frame = await (await page.$('#far')).contentFrame()
await frame.click('button')
return (await frame.frameElement()).getAttribute('title')

const frame = page.frame({name: 'inner'})
await frame.click('text=Shop')
await frame.waitForURL('**/shop.html')
await frame.waitForSelector('table')
return frame.$$eval('h3', all => all.length)

const box = await page.frameLocator('#far').locator('button').boundingBox()
await page.frameLocator('#far').locator('button').hover()
await page.mouse.click(box.x + 5, box.y + 5)
return [Math.round(box.x), Math.round(box.y)]

await page.frameLocator('#far').locator('input').click()
await page.keyboard.type('34')
await page.keyboard.press('Tab')
await page.keyboard.press('Enter')

const frame = page.frameLocator('#near')
return frame.locator('label').filter({has: frame.getByRole('radio')}).allInnerTexts()

return [(await page.frame('payment').content()).includes('Amount'), await page.mainFrame().innerText('h1'), await page.ariaSnapshot()]
