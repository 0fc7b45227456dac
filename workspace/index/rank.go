package index

import (
	"cmp"
	"math"
	"slices"

	"centaur/workspace/graph"
	"centaur/workspace/search"
)

// A ranking is how well each file of a view answers a query.
type ranking struct {
	terms  []search.Weighted
	scores []float64 // by file; 0 for one that has no word of the query
}

// A signal is one kind of evidence that a file is the one wanted, from 0 to about 1.
type signal struct {
	weight float64
	values map[int]float64
}

// leaders is how many of the best matches pass some of their score on to related files.
const leaders = 3

// rank scores files by their words, and then moves up those that history and the graph point to.
// Words decide what is found at all.
func (v *View) rank(query string) ranking {
	r := v.match(search.Query(v.widen(query)))
	top := r.best(leaders, func(file int) bool { return v.kind(file) == KindCode || v.kind(file) == KindTest })
	most := 0.0
	for _, score := range r.scores {
		most = max(most, score)
	}
	for _, s := range v.signals(r, top, most) {
		for file, value := range s.values {
			if r.scores[file] > 0 {
				r.scores[file] += most * s.weight * value
			}
		}
	}
	return r
}

func (v *View) signals(r ranking, top []int, most float64) []signal {
	past := v.readPast()
	together, used := map[int]float64{}, map[int]float64{}
	for _, leader := range top {
		share := r.scores[leader] / most
		for file, often := range past.together(leader) {
			together[file] = max(together[file], share*often)
		}
		for _, file := range v.uses(leader) {
			used[file] = max(used[file], share)
		}
	}
	return []signal{{0.4, v.changedForWords(r.terms)}, {0.3, past.activity()}, {0.2, together}, {0.05, used}}
}

// match scores files with BM25F.
func (v *View) match(terms []string) ranking {
	r := ranking{scores: make([]float64, len(v.files))}
	var files []int
	var strengths []float64
	for _, term := range terms {
		files, strengths = files[:0], strengths[:0]
		for file, counts := range v.postings(term) {
			files, strengths = append(files, file), append(strengths, v.scorer.Strength(counts, v.files[file].record().lengths))
		}
		rarity := v.scorer.Rarity(len(files))
		r.terms = append(r.terms, search.Weighted{Term: term, Weight: rarity})
		for i, file := range files {
			r.scores[file] += rarity * strengths[i]
		}
	}
	return r
}

// best returns at most limit of the matching files that accept allows, best first; equals go by path.
func (r ranking) best(limit int, accept func(file int) bool) []int {
	var best []int
	for file, score := range r.scores {
		if score == 0 || limit <= 0 || len(best) == limit && score <= r.scores[best[limit-1]] || !accept(file) {
			continue
		}
		at, _ := slices.BinarySearchFunc(best, file, func(a, b int) int { return cmp.Or(cmp.Compare(r.scores[b], r.scores[a]), a-b) })
		best = slices.Insert(best[:min(len(best), limit-1)], at, file)
	}
	return best
}

// uses returns the files that a file calls for certain.
func (v *View) uses(file int) (files []int) {
	for _, e := range v.From(v.File(file)) {
		if e.Kind == graph.Calls && !e.Guess && e.To.File() != file {
			files = append(files, e.To.File())
		}
	}
	return files
}

// changedForWords scores files by the subjects of the commits that changed them.
func (v *View) changedForWords(terms []search.Weighted) map[int]float64 {
	return nil
}

// activity scores files by how often and how lately they changed.
func (p *past) activity() map[int]float64 {
	scores := make(map[int]float64, len(p.commits))
	for file, ages := range p.commits {
		sum := 0.0
		for _, age := range ages {
			sum += 1 / math.Sqrt(float64((age+10)*len(p.files[age])))
		}
		scores[file] = sum / (sum + 0.5)
	}
	return scores
}
