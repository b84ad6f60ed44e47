// On app.html

const [response] = await Promise.all([page.waitForResponse('**/api/items'), page.click('#load')])
return [response.status(), response.ok(), response.statusText(), await response.json(), response.headers()['x-total']]

const waiting = page.waitForResponse(each => each.url().includes('/api/echo') && each.request().method() === 'POST')
await page.click('#save')
const response = await waiting
return [await response.text(), response.request().postDataJSON(), response.request().resourceType()]

const [request] = await Promise.all([page.waitForRequest(/echo\?v=1/), page.click('#post')])
return [request.url(), request.postData(), request.postDataJSON(), request.headers()['content-type'], (await request.response()).status()]

const [response] = await Promise.all([page.waitForResponse(async each => (await each.text()).includes('no such')), page.click('#break')])
return [response.status(), response.ok(), (await response.body()).length, await response.headerValue('Content-Type')]

await page.click('#save')
await page.waitForSelector('text=Ada')
const waiting = page.waitForResponse('**/api/echo*')
await page.click('#post')
return (await (await waiting).json()).sent

const [response] = await Promise.all([page.waitForResponse('**/items'), page.click('#moved')])
return [response.request().redirectedFrom().url(), response.request().postData()]

await page.waitForResponse('**/never', {timeout: 100}) // throws

const seen = []
for (const kind of ['request', 'response', 'requestfinished']) page.on(kind, each => seen.push(kind + ' ' + each.url()))
await Promise.all([page.waitForEvent('requestfinished'), page.click('#load')])
return seen

await page.route('**/api/items', route => route.fulfill({json: {items: ['mock']}}))
await page.click('#load')
await page.waitForSelector('text=Loaded')
return page.innerText('#items')

await page.route(/api\/it.ms$/, route => route.fulfill({status: 500, contentType: 'text/plain', body: 'down', headers: {'x-why': 'test'}}))
const [response] = await Promise.all([page.waitForResponse('**/items'), page.click('#load')])
return [response.status(), await response.text(), response.headers()['x-why']]

await page.route('**/api/**', route => route.abort())
const [request] = await Promise.all([page.waitForEvent('requestfailed'), page.click('#load')])
await page.waitForSelector('text=Failed')
return request.failure()

await page.route(url => url.pathname === '/api/echo', (route, request) => route.continue({headers: {...request.headers(), 'X-Mark': request.method()}, postData: {...request.postDataJSON(), count: 9}}))
await page.click('#save')
return page.innerText('#status:has-text("sent")')

await page.route('**/api/echo?v=1', route => route.continue({url: route.request().url().replace('v=1', 'v=2')}))
await page.click('#post')
return page.innerText('#status:has-text("sent")')

await page.route('**/api/items', async route => { const response = await route.fetch(); const json = await response.json(); json.items.push('extra'); await route.fulfill({response, json}) })
await page.click('#load')
await page.waitForSelector('text=Loaded')
return page.locator('li').allInnerTexts()

await page.route('**/api/broken', async route => route.fulfill({response: await route.fetch()}))
const [response] = await Promise.all([page.waitForResponse('**/broken'), page.click('#break')])
return [response.status(), await response.json()]

const order = []
await page.route('**/api/*', route => { order.push('first'); return route.continue() })
await page.route('**/{items,other}', route => { order.push('second'); return route.fallback() })
await page.click('#load')
await page.waitForSelector('text=Loaded')
return order

await page.route('**/api/items', route => route.abort(), {times: 1})
await page.click('#load')
await page.waitForSelector('text=Failed')
await page.click('#load')
await page.waitForSelector('text=Loaded')

await page.route('**/api/items', route => route.abort())
await page.unroute('**/api/items')
await page.click('#load')
await page.waitForSelector('text=Loaded')

await page.route('**/api/items', async route => { await new Promise(done => setTimeout(done, 50)); await route.continue() })
await page.click('#load')
await page.waitForSelector('text=Loaded')

await page.route('**/*', route => (route.request().resourceType() === 'document' ? route.fulfill({contentType: 'text/html', body: '<h1>Made up</h1>'}) : route.continue()))
await page.goto(new URL('/anything', page.url()).href)
return page.innerText('h1')

await page.context().route('**/api/items', route => route.fulfill({body: '{"items": ["all"]}'}))
return page.evaluate(() => fetch('/api/items').then(each => each.json()))

await page.context().setOffline(true)
await page.click('#load')
await page.waitForSelector('text=Failed')
const online = await page.evaluate(() => navigator.onLine)
await page.context().setOffline(false)
await page.click('#load')
await page.waitForSelector('text=Loaded')
return online

await page.setViewportSize({width: 375, height: 667})
return [page.viewportSize(), await page.isVisible('#narrow'), await page.isVisible('#wide'), await page.evaluate(() => innerWidth)]

await page.setViewportSize({width: 400, height: 500})
await page.reload()
const picture = await page.screenshot()
return [picture[18] * 256 + picture[19], picture[22] * 256 + picture[23]]

await page.emulateMedia({colorScheme: 'dark'})
await page.emulateMedia({reducedMotion: 'reduce'})
await expect(page.locator('h1')).toHaveCSS('color', 'rgb(1, 2, 3)')
return page.evaluate(() => matchMedia('(prefers-reduced-motion: reduce)').matches)

await page.emulateMedia({media: 'print'})
const shown = await page.isVisible('#status')
await page.emulateMedia({media: null})
return [shown, await page.isVisible('#status')]

const file = (await page.pdf({format: 'A4', landscape: true, margin: {top: '1cm'}})).toString('latin1')
return [file.slice(0, 5), file.match(/MediaBox \[[^\]]*/)[0]]

const response = await page.request.post(new URL('/api/echo', page.url()).href, {data: {a: 1}, params: {v: 2}, headers: {'X-Mark': 'm'}})
return [response.status(), await response.json(), (await page.request.get(new URL('/api/broken', page.url()).href)).ok()]

await page.addInitScript(given => { window.early = [given, document.querySelectorAll('h1').length] }, 5)
await page.reload()
return page.evaluate(() => early)

const cookie = {name: 'theme', value: 'dark', url: page.url()}
await page.context().addCookies([cookie])
const found = await page.context().cookies()
await page.context().addCookies([{...cookie, expires: 1}])
return [found, await page.context().cookies()]
