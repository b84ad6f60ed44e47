// On shop.html

return page.getByRole('link').allTextContents()

return page.getByRole('button').count()

return page.getByRole('button', {includeHidden: true}).count()

return [await page.getByRole('button', {disabled: true}).innerText(), await page.getByRole('button', {expanded: false}).innerText()]

return page.getByRole('heading', {level: 3, name: /k tea$/}).textContent()

return [await page.getByRole('cell', {name: 'Paid'}).count(), await page.getByRole('cell', {name: 'Paid', exact: true}).count()]

return [await page.getByRole('columnheader').allInnerTexts(), await page.getByRole('rowheader').allInnerTexts()]

return page.getByRole('table', {name: 'Orders'}).getByRole('rowgroup').last().getByRole('row').count()

return Promise.all(['banner', 'contentinfo', 'main', 'navigation', 'region', 'list', 'listitem', 'img', 'paragraph', 'alert'].map(role => page.getByRole(role).count()))

await page.getByRole('row', {name: 'Bob'}).getByRole('button', {name: 'edit'}).click()

return [await page.getByText('tea').count(), await page.getByText('Add', {exact: true}).count(), await page.getByText(/\$\d/).allTextContents()]

return page.getByText('Fresh tea, every day').getAttribute('id')

return page.locator('h1').getByText('Tea shop').count()

return [await page.getByAltText('teapot').getAttribute('width'), await page.getByTitle('Your cart').innerText(), await page.getByLabel('More').innerText()]

return page.getByTestId(/^(green|white)$/).locator('h3').allInnerTexts()

return page.locator('.card').filter({hasNotText: 'Sold out'}).filter({hasNot: page.getByText('Green')}).getAttribute('data-price')

await page.locator('.card', {has: page.getByRole('heading', {name: 'Black'})}).getByRole('button').click()

return page.locator('li').filter({visible: true}).count()

return page.getByRole('button').and(page.getByLabel('More')).or(page.locator('h1')).allInnerTexts()

return page.locator('section').locator(page.getByRole('heading').last()).innerText()

const names = []
for (const row of await page.locator('tbody tr').all()) names.push(await row.locator('td').nth(0).innerText())
return names

return [await page.locator('#intro').innerHTML(), await page.locator('#intro').innerText(), await page.locator('#intro').textContent()]

return [await page.getAttribute('#intro', 'class'), await page.getAttribute('#intro', 'nothing')]

return [await page.textContent('h3'), await page.innerText('.price'), await page.innerHTML('footer')]

return [await page.isVisible('.sr'), await page.isHidden('#nothing'), await page.isEnabled('text=Sold out'), await page.isDisabled('text=Bold')]

return [await page.locator('h1').boundingBox(), await page.locator('li.sr').boundingBox()]

const html = await page.content()
return [html.slice(0, 21), html.length, html.includes('Tea &amp; Co')]

return page.locator('body').ariaSnapshot()

return page.locator('table').ariaSnapshot()

await page.click('text=Add')

await page.getByTestId('black').getByText('Add').click()

await page.getByText('In shadow').click()

await page.click('input[type=button]')

await page.getByText('Edit').click() // throws

await page.click('text=Edit', {strict: true}) // throws

await page.getByText('Sold out').click({timeout: 100}) // throws

await page.getByText('Secret').click({timeout: 100}) // throws

return page.locator('#nothing').textContent({timeout: 100}) // throws

page.setDefaultTimeout(100)
await page.getByRole('button', {name: 'Pay'}).click() // throws

return page.locator('h3').isVisible() // throws

await page.getByText('Bold').click({trial: true})

const card = await page.$('.sale')
await (await card.$('button')).click()
return [await card.getAttribute('data-price'), await page.$('#nothing')]

const found = []
for (const each of await page.$$('.card')) found.push(await each.$eval('h3', node => node.textContent))
return found

return page.$$eval('tbody tr', (rows, column) => rows.map(row => row.cells[column].textContent), 1)

return page.$eval('#nothing', node => node.id).catch(() => 'none')

const title = await page.$('h1')
await title.evaluate(node => { node.textContent = 'Other' })
return [await title.innerText(), await (await title.getProperty('tagName')).jsonValue()]

const [one, two] = await page.$$('h3')
return [await page.evaluate(node => node.textContent, one), await page.evaluate(({a, b}) => a.textContent + b.textContent, {a: one, b: two})]

const card = await page.$('.card')
await card.evaluate(node => node.remove())
return card.isVisible()

return page.evaluate(([a, b]) => a + b, [2, 3])

return page.evaluate('document.querySelectorAll("li").length + 1')

const got = await page.evaluate(day => ({next: new Date(+day + 864e5), none: undefined, odd: NaN, nothing: null}), new Date(0))
return [got.next.toISOString(), 'none' in got, String(got.odd), got.nothing]

return page.locator('h1').evaluate(node => node.getBoundingClientRect())

return [await page.evaluate(() => document.body), await page.evaluate(() => {}), await page.evaluate(pattern => pattern.test('TEA'), /tea/i)]

return page.locator('.price').evaluateAll((nodes, sign) => nodes.map(node => node.textContent.replace('$', sign)), '€')

return page.locator('#nothing').evaluateAll(nodes => nodes.length)

await page.evaluate(() => { throw new Error('no') }) // throws

await page.getByText('Bold').dispatchEvent('click')
await page.dispatchEvent('[aria-label="More options"]', 'click')

await page.addStyleTag({content: 'h1 { display: none }'})
await page.addScriptTag({content: 'window.added = 5'})
return [await page.isVisible('h1'), await page.evaluate(() => added)]

await page.setContent('<button onclick="this.textContent = 2">1</button>')
await page.click('button')
return page.innerText('button')

const picture = await page.locator('img').screenshot()
return [picture.subarray(1, 4).toString(), picture[19]]

await expect(page.locator('h1')).toHaveText('Tea shop')
await expect(page.locator('#intro')).toContainText('tea, every')
await expect(page.locator('h3')).toHaveText([/Green/, 'Black tea', 'White tea'])

await expect(page.locator('.card')).toHaveCount(3)
await expect(page.getByText('Secret')).toBeHidden()
await expect(page.locator('#nothing')).not.toBeVisible()
await expect(page.getByText('Sold out')).toBeDisabled()

await expect(page.locator('.sale')).toHaveClass(/sale/)
await expect(page.locator('.sale')).toHaveAttribute('data-price', '3')
await expect(page.locator('.sale')).toHaveCSS('width', '300px')
await expect(page).toHaveTitle('Test page')
await expect(page).toHaveURL(/shop/)

return expect(page.locator('h1')).toHaveText('Tea', {timeout: 100}).then(() => 'held', () => 'failed')

return expect(page.locator('#nothing')).not.toHaveText('Tea', {timeout: 100}).then(() => 'held', () => 'failed')

expect(await page.locator('h3').allInnerTexts()).toContain('Black tea')
expect({a: [1]}).toEqual({a: [1]})
expect(2).not.toBeGreaterThan(3)

expect([1, 2]).toEqual([1, 3]) // throws

const card = await page.evaluateHandle(() => document.querySelector('.sale'))
const inner = await page.evaluateHandle('box.shadowRoot.querySelector("button")')
await inner.asElement().click()
return [await card.asElement().getAttribute('data-price'), await (await page.locator('h3').first().evaluateHandle(node => node.parentElement)).getAttribute('data-testid')]

const list = await page.evaluateHandle(() => [...document.querySelectorAll('h3')])
const plain = await page.evaluateHandle(() => ({n: 2}))
return [await list.evaluate(all => all.map(each => each.textContent)), await plain.jsonValue(), plain.asElement(), await page.evaluate(given => given.n, plain)]

await expect(page.locator('.card')).toHaveClass(['card', /sale/, 'card'])
await expect(page.locator('h1')).toBeInViewport()
let tries = 0
await expect.poll(() => ++tries).toBeGreaterThan(1)
await expect(async () => expect(++tries).toBe(4)).toPass()
return tries
