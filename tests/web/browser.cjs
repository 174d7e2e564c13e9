// Tests what web/build made in a browser: node browser.cjs SITE chromium|firefox
require("./goldens.cjs");
require("./input.cjs");
require("./page.cjs");
require("./drawing.cjs");
