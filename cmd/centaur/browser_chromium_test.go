//go:build integration

package main

import (
	"context"
	"os"
	"os/exec"

	"github.com/chromedp/chromedp"
)

type chromium struct {
	ctx context.Context
	end func()
}

func startChromium(ctx context.Context) (browser, error) {
	program, err := exec.LookPath("chromium")
	if err != nil {
		return nil, err
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	for _, off := range []string{"quic", "background-networking", "component-update", "sync"} {
		options = append(options, chromedp.Flag("disable-"+off, true))
	}
	ctx, quit := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	return chromium{ctx, func() { closeTab(); quit() }}, nil
}

func (c chromium) visit(address string, width int) error {
	return chromedp.Do(c.ctx, chromedp.EmulateViewport(int64(width), 800), chromedp.Navigate(address))
}

func (c chromium) evaluate(expression string) (string, error) {
	return chromedp.Run(c.ctx, chromedp.Evaluate[string]("String("+expression+")"))
}

func (c chromium) clickAt(x, y int) error {
	return chromedp.Do(c.ctx, chromedp.MouseClickXY(float64(x), float64(y)))
}

func (c chromium) press(keys string) error { return chromedp.Do(c.ctx, chromedp.KeyEvent(keys)) }

func (c chromium) quit() { c.end() }
