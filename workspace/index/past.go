package index

import (
	"math"
	"slices"
)

// A past is a history in terms of one view's files.
type past struct {
	history *history
	files   [][]int       // by commit
	commits map[int][]int // by file, newest first
}

func (v *View) readPast() *past {
	if v.past != nil {
		return v.past
	}
	v.past = &past{v.history, make([][]int, len(v.history.commits)), map[int][]int{}}
	for age, c := range v.history.commits {
		for _, changed := range c.files {
			if file, exists := slices.BinarySearch(v.Paths, changed); exists {
				v.past.files[age], v.past.commits[file] = append(v.past.files[age], file), append(v.past.commits[file], age)
			}
		}
	}
	return v.past
}

// together returns, for each other file, the share of a file's commits that changed it too.
// The share leans towards 0 where there are few commits to go by.
func (p *past) together(file int) map[int]float64 {
	shares := map[int]float64{}
	for _, age := range p.commits[file] {
		for _, other := range p.files[age] {
			if other != file {
				shares[other] += 1 / float64(len(p.commits[file])+2)
			}
		}
	}
	return shares
}

// weight is how much a commit says about each of its files.
func (p *past) weight(age int) float64 { return 1 / math.Sqrt(float64(len(p.files[age]))) }

// changedFor scores files by the commits that changed them and have a term in their subjects.
// A rare term counts for more, and a file that changes all the time for less.
func (p *past) changedFor(term string) map[int]float64 {
	scores, having := map[int]float64{}, 0.0
	for age, c := range p.history.commits {
		if _, has := slices.BinarySearch(c.terms, term); has {
			having++
			for _, file := range p.files[age] {
				scores[file] += p.weight(age)
			}
		}
	}
	for file, sum := range scores {
		scores[file] = math.Log(1+float64(len(p.files))/having) * sum / (sum + 1 + float64(len(p.commits[file]))/40)
	}
	return scores
}

// activity scores files by how often and how lately they changed.
func (p *past) activity() map[int]float64 {
	scores := make(map[int]float64, len(p.commits))
	for file, ages := range p.commits {
		sum := 0.0
		for _, age := range ages {
			sum += p.weight(age) / float64(age+20)
		}
		scores[file] = math.Log(1 + 300*sum)
	}
	return scores
}
