//go:build integration

package main

import (
	"context"
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// A browser has one tab, with its cache on, as a person has it.
type browser interface {
	visit(address string, width int) error
	// evaluate returns a JavaScript expression's value as a string. It fails while a page loads.
	evaluate(expression string) (string, error)
	clickAt(x, y int) error
	press(keys string) error
	quit()
}

// browserTime is how long a browser may stay open.
const browserTime = 5 * time.Minute

// TestBrowser runs the scripts in testdata/browser in Chromium and in Firefox, each on the dashboard that it serves:
//
//	open PATH [WIDTH]      go to a page
//	see SELECTOR [TEXT]    wait for an element, which holds the text; with !, until there is none
//	holds EXPRESSION       wait until some JavaScript is true
//	click SELECTOR         click with the mouse, once the element is there and takes clicks
//	press KEYS             type, wherever the focus is
func TestBrowser(t *testing.T) {
	for name, start := range map[string]func(context.Context) (browser, error){"chromium": startChromium, "firefox": startFirefox} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			params := scriptParams(t, "../../testdata/browser")
			prepare := params.Setup
			params.Setup = func(env *testscript.Env) error {
				ctx, cancel := context.WithTimeout(context.Background(), browserTime)
				env.Defer(cancel)
				b, err := start(ctx)
				if err != nil {
					return fmt.Errorf("%w; has .ci/install/browser.sh been run?", err)
				}
				env.Values[tab{}] = b
				env.Defer(b.quit)
				return prepare(env)
			}
			addBrowserCommands(params)
			testscript.Run(t, params)
		})
	}
}

func addBrowserCommands(params testscript.Params) {
	tabOf := func(ts *testscript.TestScript) tab { return tab{ts.Value(tab{}).(browser), ts} }
	params.Cmds["open"] = func(ts *testscript.TestScript, _ bool, args []string) {
		width, err := strconv.Atoi(append(args, "1280")[1])
		ts.Check(err)
		ts.Check(tabOf(ts).visit(served(ts).String()+args[0], width))
	}
	params.Cmds["see"] = func(ts *testscript.TestScript, negated bool, args []string) {
		tabOf(ts).see(args[0], append(args, "")[1], !negated)
	}
	params.Cmds["holds"] = func(ts *testscript.TestScript, _ bool, args []string) { tabOf(ts).holds(args[0]) }
	params.Cmds["click"] = func(ts *testscript.TestScript, _ bool, args []string) { tabOf(ts).click(args[0]) }
	params.Cmds["press"] = func(ts *testscript.TestScript, _ bool, args []string) {
		keys, err := strconv.Unquote(`"` + args[0] + `"`)
		ts.Check(err)
		ts.Check(tabOf(ts).press(keys))
	}
}

// A tab is a browser in the hands of a test or a script.
type tab struct {
	browser
	test interface{ Fatalf(string, ...any) }
}

// await returns the first value of an expression, on a page that has loaded, that is not false or empty.
func (b tab) await(expression string) string {
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		value, err := b.evaluate(`document.readyState == "complete" && (` + expression + `) || ""`)
		if err == nil && value != "" {
			return value
		}
		if time.Now().After(deadline) {
			shown, _ := b.evaluate("document.body.innerText")
			b.test.Fatalf("%s never holds (error: %v); the page shows:\n%s", expression, err, shown)
		}
	}
}

func (b tab) holds(expression string) { b.await("Boolean(" + expression + ")") }

func (b tab) see(selector, text string, wanted bool) {
	b.holds(fmt.Sprintf("[...document.querySelectorAll(%q)].some((e) => e.innerText.includes(%q)) == %t", selector, text, wanted))
}

// click tries again if the click has not reached the element. An update can move it, or close it to clicks, at any moment.
func (b tab) click(selector string) {
	const aim = `((target) => {
		target.scrollIntoView({block: "center", inline: "center"});
		const box = target.getClientRects()[0], x = Math.round(box.x + box.width / 2), y = Math.round(box.y + box.height / 2);
		if (!target.contains(document.elementFromPoint(x, y))) return "";
		window.clickMissed = true;
		document.addEventListener("click", (e) => { window.clickMissed = !target.contains(e.target) }, {capture: true, once: true});
		return x + " " + y;
	})(document.querySelector(%q))`
	for range 3 {
		var x, y int
		_, err := fmt.Sscan(b.await(fmt.Sprintf(aim, selector)), &x, &y)
		if err == nil {
			err = b.clickAt(x, y)
		}
		if err != nil {
			b.test.Fatalf("%v", err)
		}
		if missed, _ := b.evaluate("window.clickMissed"); missed != "true" { // it fails if a link was followed
			return
		}
	}
	b.test.Fatalf("three clicks have missed %s", selector)
}
