// On shop.html

return page.locator('text=green TEA').allTextContents()

return page.locator('text="Paid"').allTextContents()

return page.locator('text="Fresh tea,"').allTextContents()

return page.locator('"Open"').allTextContents()

return page.locator('text=/paid\\s+late/i').allTextContents()

return page.locator("text=It's good").allTextContents()

return page.locator('.card:has-text("black") h3').allTextContents()

return page.locator('h3:text("white")').allTextContents()

return page.locator('td:text-is("Paid")').allTextContents()

return page.locator('td:text-matches("^p.*e$", "i")').allTextContents()

return page.locator('li:visible').allTextContents()

return page.locator('#list > li >> visible=false').allTextContents()

return page.locator('.card >> nth=1 >> .price').allTextContents()

return page.locator('.card >> nth=-1 >> h3').allTextContents()

return page.locator('css=tbody tr >> text=Bob').allTextContents()

return page.locator('//td[contains(., "Paid")]').allTextContents()

return page.locator('xpath=//h3/following-sibling::span').allTextContents()

return page.locator('(//tr)[3]/td[1]').allTextContents()

return page.locator('text=Bob >> .. >> td').allTextContents()

return page.locator('id=intro').allTextContents()

return page.locator('data-testid=black >> h3').allTextContents()

return page.locator('role=button[name="Edit"]').allTextContents()

return page.locator('role=heading[level=3][name=/green|white/i]').allTextContents()

return page.locator('role=button[pressed]').allTextContents()

return page.locator(':nth-match(h3, 2)').allTextContents()

return page.locator('.card:has(button:disabled) h3').allTextContents()

return page.locator('.card:not(:has-text("Green")) .price').allTextContents()

return page.locator('tr:has(td:text-is("Ada")) > th').allTextContents()

return page.locator(':is(h1, h2:has-text("Off")), footer p').allTextContents()

return page.locator('td:has-text("Ada") + td').allTextContents()

return page.locator('td:text("Cy") ~ td').allTextContents()

return page.locator('[data-price="3"] > span, [data-price^="9"] > h3').allTextContents()

return page.locator('tbody tr:nth-child(odd) td:first-of-type').allTextContents()

return page.locator('tea-box button').allTextContents()

return page.locator('main > tea-box > .inside').allTextContents()

return page.locator('text=Slotted').allTextContents()

return page.locator('td:right-of(:text("Bob")) >> nth=0').allTextContents()

return page.locator('td:below(:text("Customer")) >> nth=0').allTextContents()

return page.locator('span:near(h3:text("Black tea"), 20)').allTextContents()

return page.locator('#list').locator('> li').count()

return page.locator('#list').locator('ul li').allTextContents()

return page.locator('h3').first().locator('xpath=..').getAttribute('data-testid')

return page.locator('tbody tr').last().locator('//td').allTextContents()

return page.locator('.card').locator(':scope.sale').count()

return page.locator('input[value="Check out"]').count()

return page.locator('text=Check out').getAttribute('type')

return page.locator('li:contains("One")').count() // throws

return page.locator('label=Name').count() // throws

return page.locator('//td[').count() // throws
