// On input.html

await page.click('#pad')

await page.dblclick('#pad')

await page.click('#pad', {button: 'right'})

await page.click('#pad', {position: {x: 10, y: 20}})

await page.locator('#pad').click({modifiers: ['Shift', 'Alt'], delay: 5})

await page.locator('#pad').click({clickCount: 3})

await page.click('#pad', {position: {x: 600, y: 20}, timeout: 100}) // throws

await page.mouse.click(40, 50)

await page.mouse.dblclick(40, 50)

await page.mouse.click(40, 50, {button: 'right'})

await page.mouse.move(20, 20)
await page.mouse.down()
await page.mouse.move(120, 80, {steps: 4})
await page.mouse.up()

await page.keyboard.down('Shift')
await page.click('#pad')
await page.keyboard.up('Shift')
await page.mouse.click(9, 9)

const box = await page.locator('#knob').boundingBox()
await page.mouse.move(box.x + box.width / 2, box.y + box.height / 2)
await page.mouse.down()
await page.mouse.move(box.x + 210, box.y + 5, {steps: 5})
await page.mouse.up()

await page.locator('#knob').dragTo(page.locator('#track'), {targetPosition: {x: 300, y: 10}})

await page.dragAndDrop('#card', '#bin')

await page.getByText('Card').dragTo(page.getByText('Bin'))
return page.innerText('#bin')

await page.hover('#card')
await page.mouse.down()
await page.hover('#bin')
await page.hover('#bin')
await page.mouse.up()

await page.hover('#card')
await page.mouse.down()
const box = await page.locator('#bin').boundingBox()
await page.mouse.move(box.x + 30, box.y + 30, {steps: 6})
await page.mouse.up()

await page.hover('text=Account')
await page.click('text=Sign out')

await page.hover('#menu')
const shown = await page.isVisible('text=Sign out')
await page.mouse.move(600, 5)
return [shown, await page.isVisible('text=Sign out')]

await page.click('#under', {timeout: 100}) // throws

await page.click('#under', {force: true})

await page.click('#far')

await page.locator('#far').scrollIntoViewIfNeeded()
return (await page.locator('#far').boundingBox()).y < page.viewportSize().height

await page.mouse.wheel(0, 300)
await page.waitForFunction(() => scrollY === 300)

await page.hover('#area')
await page.mouse.wheel(0, 120)
await page.waitForFunction(() => area.scrollTop === 120)
return page.evaluate(() => scrollY)

await page.focus('#watch')
await page.locator('#watch').blur()

for (const key of ['a', 'Enter', 'ArrowDown', 'Escape', 'Space', 'Backspace', 'F2', 'PageDown']) await page.press('#keys', key)

for (const key of ['KeyB', 'Digit7', 'Minus', 'Backquote', 'Slash', '$', 'Z']) await page.press('#keys', key)

await page.press('#keys', 'Shift+KeyA')
await page.press('#keys', 'Control+Shift+ArrowLeft')
await page.press('#keys', 'Alt+x')

await page.focus('#keys')
await page.keyboard.down('Shift')
await page.keyboard.press('KeyA')
await page.keyboard.up('Shift')
await page.keyboard.press('KeyA')

await page.focus('#keys')
await page.keyboard.down('x')
await page.keyboard.down('x')
await page.keyboard.up('x')

await page.focus('#keys')
await page.keyboard.type('Hi 5!')

await page.click('#text')
await page.keyboard.press('End')
await page.keyboard.down('Shift')
for (let i = 0; i < 5; i++) await page.keyboard.press('ArrowLeft')
await page.keyboard.up('Shift')
await page.keyboard.insertText('there')

await page.click('#text')
await page.keyboard.down('Control')
await page.keyboard.press('a')
await page.keyboard.up('Control')
await page.keyboard.press('Delete')

await page.click('#text', {clickCount: 3})
await page.keyboard.type('over')

await page.keyboard.type('go')
await page.keyboard.press('?')
await page.press('body', 'Escape')

await page.keyboard.press('Nonsense') // throws
