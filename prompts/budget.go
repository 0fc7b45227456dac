package prompts

import (
	"strings"

	"centaur/workspace/text"
)

// defaultBudget bounds a prompt, in bytes: some 30,000 tokens, which leaves any agent room to work.
const defaultBudget = 120_000

// codeBudget bounds the hints about code in a prompt, in bytes, since bulky generated context makes
// agents worse. A supervisor, who has many items in hand, gets twice as much.
const codeBudget = 8_000

// A need says how a block fares when the prompt is over its budget.
type need int

const (
	whole    need = iota // always there in full
	cuttable             // shares the room with the others of its kind
	optional             // there in full if room is left, else dropped
	dropped              // only accounted for
)

// A block is a part of a prompt before the budget is applied.
type block struct {
	title, why string
	lead       string // said to the role, under the title
	quote      string // inert foreign text, shown in a fence
	need       need
	clip       func(s string, limit int) string // how a cuttable quote is cut; nil for text.Clip
}

// render returns the block with its quote cut to limit bytes.
func (b block) render(limit int) string {
	quote := b.quote
	if len(quote) > limit {
		clip := b.clip
		if clip == nil {
			clip = text.Clip
		}
		quote = clip(quote, limit)
	}
	if quote != "" {
		quote = fence(quote)
	}
	return paragraphs("# "+b.title, b.lead, quote) + "\n\n"
}

// codeBlocks returns the hints about code, each dropped unless those before it leave it room in their budget.
func codeBlocks(in Input) []block {
	blocks, room := hintBlocks("Code that may matter", in.Code, optional), codeBudget
	if in.Planning != nil {
		room *= 2
	}
	for i, b := range blocks {
		if size := len(b.render(len(b.quote))); size <= room {
			room -= size
		} else {
			blocks[i].need = dropped
		}
	}
	return blocks
}

// assemble renders blocks in their order, within budget bytes unless the whole ones alone exceed it.
func assemble(blocks []block, budget int) Prompt {
	const frame = 128 // a fence and a note of the cut
	var sizes []int
	room := budget
	for _, b := range blocks {
		switch b.need {
		case whole:
			room -= len(b.render(len(b.quote)))
		case cuttable:
			room -= len(b.title) + len(b.lead) + frame
			sizes = append(sizes, len(b.quote))
		}
	}
	share := max(fairShare(sizes, room), 2*leastDiff)
	for _, size := range sizes {
		room -= min(size, share)
	}
	var prompt Prompt
	var out strings.Builder
	for _, b := range blocks {
		limit := len(b.quote)
		if b.need == cuttable {
			limit = share
		}
		rendered, cut := b.render(limit), len(b.quote) > limit
		switch {
		case b.need == dropped, b.need == optional && len(rendered) > room:
			rendered, cut = "", true
		case b.need == optional:
			room -= len(rendered)
		}
		out.WriteString(rendered)
		prompt.Parts = append(prompt.Parts, Part{Title: b.title, Bytes: len(rendered), Why: b.why, Cut: cut})
	}
	prompt.Text = out.String()
	return prompt
}
