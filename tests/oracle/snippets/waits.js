// On app.html

await page.click('#slow')
await page.waitForSelector('#spinner', {state: 'detached'})
return page.innerText('#status')

await page.click('#slow')
return (await page.waitForSelector('text=Done')).getAttribute('id')

await page.click('#slow')
await page.click('#later')

await page.click('#slow')
return (await page.waitForFunction(more => window.ready + more, 1, {polling: 20})).jsonValue()

await page.click('#slow')
await page.waitForFunction('window.ready === 7')
await expect(page.locator('#status')).toHaveText('Done')

return [await page.waitForSelector('#spinner', {state: 'hidden'}), await (await page.waitForSelector('#spinner', {state: 'attached'})).textContent()]

await page.waitForSelector('#spinner', {timeout: 100}) // throws

await page.waitForFunction(() => false, null, {timeout: 100}) // throws

await page.click('#load')
return Promise.race([page.waitForSelector('text=Loaded').then(() => 'loaded'), page.waitForSelector('text=Failed').then(() => 'failed')])

await page.click('#load')
await page.locator('#items li').first().waitFor()
await page.waitForTimeout(10)
return page.locator('#items li').allInnerTexts()

await page.click('text=Next')
await page.waitForLoadState('domcontentloaded')
await page.waitForURL('**/second.html')
return [page.url(), await page.title()]

const [response] = await Promise.all([page.waitForNavigation(), page.click('text=Next')])
return [response.status(), response.url()]

await page.click('#push')
await page.waitForURL(url => url.searchParams.get('tab') === 'new')
await page.waitForURL('**/orders/*')
return page.url()

await page.waitForURL('**/{second,shop}.html', {timeout: 100}) // throws

const response = await page.goto(page.url().replace('app', 'second'), {waitUntil: 'load'})
return [response.ok(), response.headers()['content-type'], response.request().isNavigationRequest()]

return (await page.goto(new URL('/missing', page.url()).href)).status()

await page.goto(new URL('second.html', page.url()).href)
await page.goBack()
const back = page.url()
await page.goForward()
return [back, page.url(), await page.goForward()]

await page.click('#load')
await page.waitForSelector('li')
return [(await page.reload()).status(), await page.locator('li').count()]

await page.click('#load')
await page.waitForLoadState('networkidle')
await page.waitForSelector('li')

page.on('dialog', dialog => dialog.accept())
await page.click('#ask')
await page.click('#ask')

let said
page.once('dialog', async dialog => { said = [dialog.type(), dialog.message()]; await dialog.dismiss() })
await page.click('#ask')
return said

page.on('dialog', dialog => dialog.accept(dialog.defaultValue() + ' and new'))
await page.click('#rename')

const said = []
page.on('dialog', dialog => { said.push(dialog.message()); dialog.accept() })
await page.click('#twice')
return said

page.on('dialog', async dialog => { await page.waitForTimeout(20); await dialog.accept() })
await page.click('#ask')
return page.innerText('h1')

await Promise.all([page.waitForEvent('dialog').then(dialog => dialog.accept('x')), page.click('#rename')])

page.on('dialog', dialog => dialog.accept('Ada'))
return page.evaluate(() => prompt('Who?') + prompt('And?'))

const said = []
const note = message => said.push(message.type() + ' ' + message.text())
page.on('console', note)
await page.click('#log')
page.off('console', note)
await page.click('#log')
return said

const [message] = await Promise.all([page.waitForEvent('console', each => each.type() === 'warning'), page.click('#log')])
return message.text()

const [error] = await Promise.all([page.waitForEvent('pageerror'), page.click('#throw')])
return [error.name, error.message]

await page.click('#log')
await page.click('#throw')
return [(await page.consoleMessages()).map(each => each.text()), (await page.pageErrors()).map(each => each.message)]

const seen = []
page.on('framenavigated', frame => seen.push(frame === page.mainFrame()))
await Promise.all([page.waitForEvent('load'), page.click('text=Next')])
return seen

await page.waitForEvent('popup', {timeout: 100}) // throws

const [popup] = await Promise.all([page.waitForEvent('popup'), page.click('#open')])
await popup.waitForLoadState()
await popup.click('text=Press')
return [await popup.title(), popup.url(), await popup.opener() === page]

const opening = page.context().waitForEvent('page')
await page.click('text=New tab')
const other = await opening
await other.waitForLoadState()
const urls = page.context().pages().map(each => each.url())
await other.close()
return [urls, other.isClosed(), page.context().pages().length]

const [popup] = await Promise.all([page.waitForEvent('popup'), page.click('#open')])
await Promise.all([popup.waitForEvent('close'), popup.click('text=Close').catch(() => {})])
return popup.isClosed()

const other = await page.context().newPage()
await other.goto(new URL('second.html', page.url()).href)
await page.bringToFront()
return [await other.innerText('h1'), await page.innerText('h1')]

const [download] = await Promise.all([page.waitForEvent('download'), page.click('text=Report')])
return [download.suggestedFilename(), download.url(), await download.failure(), typeof await download.path()]

const named = new Promise(done => page.on('download', download => done(download.suggestedFilename())))
await page.click('text=Report')
return named
