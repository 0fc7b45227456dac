package workspace

import "fmt"

// Usage is what model calls consumed. Agents that report no tokens or no cost are counted apart,
// so that an unknown figure is never shown as zero.
type Usage struct {
	Calls        int     `json:"calls"`
	InputTokens  int64   `json:"input_tokens"` // cached ones included
	OutputTokens int64   `json:"output_tokens"`
	Cost         float64 `json:"cost_usd"`
	Counted      int     `json:"calls_with_tokens"`
	Priced       int     `json:"calls_with_cost"`
}

// Plus returns the sum of two usages.
func (u Usage) Plus(v Usage) Usage {
	return Usage{u.Calls + v.Calls, u.InputTokens + v.InputTokens, u.OutputTokens + v.OutputTokens, u.Cost + v.Cost, u.Counted + v.Counted, u.Priced + v.Priced}
}

// Tokens returns input and output tokens together.
func (u Usage) Tokens() int64 { return u.InputTokens + u.OutputTokens }

// TokensText returns the tokens for a person to read.
func (u Usage) TokensText() string { return u.known(u.Counted, fmt.Sprint(u.Tokens())) }

// CostText returns the cost for a person to read.
func (u Usage) CostText() string { return u.known(u.Priced, fmt.Sprintf("$%.2f", u.Cost)) }

func (u Usage) String() string {
	return fmt.Sprintf("calls %d, tokens %s, cost %s", u.Calls, u.TokensText(), u.CostText())
}

func (u Usage) known(reported int, figure string) string {
	switch reported {
	case u.Calls:
		return figure
	case 0:
		return "unknown"
	}
	return "at least " + figure
}
