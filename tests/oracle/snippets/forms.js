// On form.html

await page.fill('#name', 'Ada')
await page.fill('[name=email]', 'ada@example.com')
await page.selectOption('#size', 'm')
await page.check('#terms')
await page.click('text=Send')
await page.waitForURL('**/submit')

await page.getByLabel('Full name').fill('Zoë 😀')
await page.getByLabel('Biography').fill('one\ntwo')
return page.inputValue('textarea')

await page.getByPlaceholder('Your name').fill('Ada')
await page.press('#name', 'Enter')
await page.waitForURL(/submit/)

await page.getByRole('spinbutton', {name: 'Age'}).fill('36')
await page.getByLabel('Born').fill('1990-12-10')
await page.getByRole('slider').fill('8')

await page.getByLabel('Email').clear()

await page.locator('text=Full name').fill('By its label')

await page.locator('#editor').fill('Final')
return page.innerText('#editor')

await page.type('#name', 'abc', {delay: 5})
await page.locator('#name').pressSequentially('def')

await page.fill('#terms', 'x') // throws

await page.fill('#off', 'x', {timeout: 100}) // throws

return page.fill('#code', 'x', {timeout: 100}).then(() => 'filled', () => 'refused')

return page.selectOption('#size', 'Large')

return [await page.getByLabel('Size').selectOption({label: 'Medium'}), await page.getByRole('combobox').selectOption({index: 2}), await page.inputValue('#size')]

return page.selectOption('#extras', ['Milk', 'Lemon'])

await page.selectOption('#extras', [{label: 'Sugar'}])
return page.selectOption('#extras', [])

return page.selectOption('#size', 'Huge', {timeout: 100}).then(() => 'chosen', () => 'refused')

return page.locator('#size option').allTextContents()

return [await page.locator('#size option:checked').textContent(), await page.getByRole('option', {selected: true}).count()]

await page.getByLabel('Van').check()
return [await page.isChecked('[value=post]'), await page.getByRole('radio', {checked: true}).getAttribute('value')]

await page.uncheck('#news')
await page.setChecked('#terms', true)
await page.check('#terms')

await page.getByText('I agree').check()
return page.getByText('I agree').isChecked()

await page.getByRole('switch').check()
return page.getByRole('switch').isChecked()

await page.locator('#fancy').check({force: true})

await page.check('#terms', {trial: true})

await page.uncheck('[value=post]') // throws

await page.check('#name') // throws

return page.inputValue('fieldset') // throws

return Promise.all(['#name', '#code', '#off', '#editor'].map(each => page.isEditable(each)))

return page.getByRole('group', {name: 'Delivery'}).getByRole('radio').count()

return page.locator('fieldset').ariaSnapshot()

await page.fill('#name', 'Ada')
await page.check('#terms')
return page.ariaSnapshot()

await page.setInputFiles('#file', 'notes.txt')

await page.getByLabel('Attachment').setInputFiles([{name: 'a.csv', mimeType: 'text/csv', buffer: Buffer.from('1,2')}, {name: 'b.txt', mimeType: 'text/plain', buffer: Buffer.from('')}])
return page.inputValue('#file')

await page.setInputFiles('#file', 'notes.txt')
await page.setInputFiles('#file', [])

const chooser = page.waitForEvent('filechooser')
await page.click('text=Browse')
await (await chooser).setFiles('notes.txt')
return (await chooser).isMultiple()

await page.focus('#name')
await page.keyboard.type('Ada')
await page.keyboard.press('Tab')
await page.keyboard.type('new@example.com')
await expect(page.getByLabel('Email')).toBeFocused()

await page.click('#editor')
await page.keyboard.press('ControlOrMeta+A')
await page.keyboard.type('New text')

await page.getByLabel('Email').selectText()
await page.keyboard.press('Backspace')

await expect(page.getByLabel('Email')).toHaveValue(/^old/)
await expect(page.locator('#news')).toBeChecked()
await expect(page.locator('#terms')).not.toBeChecked()
await expect(page.locator('#name')).toBeEmpty()
await expect(page.locator('#code')).not.toBeEditable()
