package roles

import (
	"math"
	"slices"
	"testing"

	"centaur/contract"
	"centaur/workspace"
)

func TestReadScore(t *testing.T) {
	for output, want := range map[string]float64{
		"3\n": 3, "  120 out.bin\n": 120, "step 1\r\nscore: -0.5\r\n\r\n": -0.5, "coverage=93.5%": 93.5, "\x1b[32m1e3\x1b[0m": 1000, "nan inf 2": 2,
	} {
		if got, err := readScore(output); got != want || err != nil {
			t.Errorf("%q: got %v, %v; want %v", output, got, err, want)
		}
	}
	for _, output := range []string{"", "NaN", "1e999", "9 of 10", "1,5", "3\ndone"} {
		if got, err := readScore(output); err == nil {
			t.Errorf("%q: got %v, want an error", output, got)
		}
	}
}

func TestRoundsFollowTheBetterApproach(t *testing.T) {
	task, p := contract.Contract{Score: "score", Rounds: 3}, workspace.Progress{Attempt: 1}
	firstRound(&p, 4)
	scores := []float64{0, -5, 7, 0} // by approach; the first fails
	var winner *workspace.Candidate
	for _, want := range [][]int{{0, 1, 2, 3}, {1, 2, 2, 3}, {2, 2, 2, 3}} {
		var approaches []int
		for i := range p.Swarm.Candidates {
			c := &p.Swarm.Candidates[i]
			if c.Answer = new(workspace.Claim); c.Approach == 0 {
				c.Failure = new(workspace.Failure)
			} else {
				c.Score = scores[c.Approach]
			}
			approaches = append(approaches, c.Approach)
		}
		if slices.Sort(approaches); !slices.Equal(approaches, want) {
			t.Fatalf("round %d has the approaches %v, want %v; weights %v", p.Swarm.Round, approaches, want, p.Swarm.Weights)
		}
		winner = afterRound(&p, task)
	}
	if winner == nil || winner.Attempt != 3 || p.Attempt != 12 || !p.Swarm.Over {
		t.Errorf("the winner is %+v at attempt %d, want the earliest of the best at attempt 12", winner, p.Attempt)
	}
	if got := p.Swarm.Weights[0]; math.Abs(got-0.512) > 1e-9 {
		t.Errorf("the failing approach weighs %v after three rounds, want 0.8³", got)
	}
}
