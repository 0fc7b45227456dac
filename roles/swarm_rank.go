package roles

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"centaur/contract"
	"centaur/prompts"
	"centaur/workspace"
	"centaur/workspace/text"
)

// The part of a swarm that ranks candidates and weighs approaches. Like cycle.go, it does no I/O.

const (
	defaultRounds = 2
	evaporation   = 0.2 // the part of its weight that an approach loses each round
)

// firstRound gives each of n approaches one candidate, which starts from the task's diff so far.
func firstRound(p *workspace.Progress, n int) {
	nextRound(p, workspace.Swarm{Weights: slices.Repeat([]float64{1}, n)}, workspace.Candidate{Tree: p.Tree, Snapshot: p.Snapshot}, p.Attempt)
}

// nextRound shares the slots among the approaches in proportion to their weights, by highest averages.
// Chance has no part in it, so that a prompt follows from the files.
func nextRound(p *workspace.Progress, s workspace.Swarm, from workspace.Candidate, attempt int) {
	s.Round, s.Candidates = s.Round+1, nil
	averages, given := slices.Clone(s.Weights), make([]float64, len(s.Weights))
	for slot := range s.Weights {
		approach := slices.Index(averages, slices.Max(averages))
		given[approach]++
		averages[approach] = s.Weights[approach] / (given[approach] + 1)
		s.Candidates = append(s.Candidates, workspace.Candidate{Attempt: attempt + slot, Approach: approach, Tree: from.Tree, Snapshot: from.Snapshot})
	}
	p.Swarm, p.Attempt = &s, attempt+len(s.Candidates)-1
}

// standing says how far a candidate got. A score counts only between those that got equally far.
func standing(c workspace.Candidate) int {
	switch {
	case c.Failure != nil && c.Snapshot == "":
		return 0
	case c.Failure != nil:
		return 1
	case c.Unscored != "":
		return 2
	case c.Objected:
		return 3
	}
	return 4
}

func passes(c workspace.Candidate) bool { return c.Failure == nil && c.Unscored == "" }

// better orders candidates from worst to best. Between equal scores the smaller diff is better.
func better(a, b workspace.Candidate) int {
	return cmp.Or(cmp.Compare(standing(a), standing(b)), cmp.Compare(a.Score, b.Score), cmp.Compare(b.Size, a.Size))
}

// leader returns the best candidate of all rounds. The earlier of equals leads.
func leader(s workspace.Swarm) workspace.Candidate {
	if s.Best == nil {
		return slices.MaxFunc(s.Candidates, better)
	}
	return slices.MaxFunc(append([]workspace.Candidate{*s.Best}, s.Candidates...), better)
}

// reinforce evaporates the weights. Each passing candidate then adds to its approach the share of the
// round that it did not lose to, and the best of all rounds adds 1 more. Ranks serve for a score of any scale.
func reinforce(s workspace.Swarm, best workspace.Candidate) []float64 {
	weights := make([]float64, len(s.Weights))
	for i, weight := range s.Weights {
		weights[i] = weight * (1 - evaporation)
	}
	for _, c := range s.Candidates {
		for _, other := range s.Candidates {
			if passes(c) && better(c, other) >= 0 {
				weights[c.Approach] += 1 / float64(len(s.Candidates))
			}
		}
	}
	if passes(best) {
		weights[best.Approach]++
	}
	return weights
}

// afterRound closes a round whose candidates are all judged. It opens the next or, after the last,
// makes the best candidate the task's diff and returns it. Without a score, a pass cannot be bettered.
func afterRound(p *workspace.Progress, task contract.Contract) (winner *workspace.Candidate) {
	s := *p.Swarm
	best := leader(s)
	s.Best, s.Weights, s.Results = &best, reinforce(s, best), slices.Clone(s.Results)
	for _, c := range s.Candidates {
		s.Results = append(s.Results, outcome(c, task)+text.Line(". "+c.Answer.Summary, 200))
	}
	if s.Round < cmp.Or(task.Rounds, defaultRounds) && (task.Score != "" || !passes(best) || best.Objected) {
		nextRound(p, s, best, p.Attempt+1)
		return nil
	}
	s.Candidates, s.Best, s.Over = nil, nil, true
	p.Swarm = &s
	return &best
}

// outcome says in a line how a candidate did.
func outcome(c workspace.Candidate, task contract.Contract) string {
	how := "passes"
	switch {
	case c.Failure != nil:
		how = "fails: " + c.Failure.Summary
	case c.Unscored != "":
		how = "has no score: " + c.Unscored
	case task.Score != "":
		how = "scores " + strconv.FormatFloat(c.Score, 'f', -1, 64)
	}
	if c.Objected {
		how += ", but only with its changes to the tests"
	}
	return text.Line(fmt.Sprintf("attempt %d (%s) %s", c.Attempt, prompts.Approach(c.Approach), how), 300)
}

// readScore returns the one number in the last line of a command's output.
func readScore(output string) (float64, error) {
	lines := strings.Split(strings.TrimSpace(text.Plain(text.LF(output))), "\n")
	last := lines[len(lines)-1]
	var numbers []float64
	for _, word := range strings.FieldsFunc(last, func(r rune) bool { return strings.ContainsRune(" \t:=%", r) }) {
		if n, err := strconv.ParseFloat(word, 64); err == nil && strings.ContainsAny(word, "0123456789") { // not NaN or Inf
			numbers = append(numbers, n)
		}
	}
	if len(numbers) != 1 {
		return 0, fmt.Errorf("must end its output with a line that holds one number, and not %q", text.Line(last, 80))
	}
	return numbers[0], nil
}
