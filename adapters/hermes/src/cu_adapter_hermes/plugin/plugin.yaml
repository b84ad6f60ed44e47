name: cu
version: "0.2.0"
description: Computer use, with a person approving each app and site
provides_tools: [js, js_reset, browser_js]
