package flow

import "slices"

// Order sorts items so that each comes after its parents, which must be among the items.
// It goes breadth first and keeps the given order for ties, so the result never varies.
// Items on a cycle, or below one, are left out.
func Order[T comparable](items []T, parents func(T) []T) []T {
	place := make(map[T]int, len(items))
	for i, item := range items {
		place[item] = i
	}
	waiting := make([]int, len(items))
	children := make([][]int32, len(items))
	order := make([]T, 0, len(items))
	for i, item := range items {
		above := parents(item)
		waiting[i] = len(above)
		if len(above) == 0 {
			order = append(order, item)
		}
		for _, parent := range above {
			if at, known := place[parent]; known {
				children[at] = append(children[at], int32(i))
			}
		}
	}
	for next := 0; next < len(order); next++ {
		for _, child := range children[place[order[next]]] {
			waiting[child]--
			if waiting[child] == 0 {
				order = append(order, items[child])
			}
		}
	}
	return order
}

// Cycles returns cycles that share no item, at least one if the graph has any.
// In each, an item is followed by one of its parents, starting from the one that is first in items.
func Cycles[T comparable](items []T, parents func(T) []T) [][]T {
	const ordered = -1
	// walk numbers the search that reached an item, so that meeting the same number closes a cycle.
	walk := make(map[T]int, len(items))
	for _, item := range Order(items, parents) {
		walk[item] = ordered
	}
	if len(walk) == len(items) {
		return nil
	}
	rank := make(map[T]int, len(items))
	for i, item := range items {
		rank[item] = i
	}
	var cycles [][]T
	for i, item := range items {
		var path []T
		for walk[item] == 0 {
			walk[item] = i + 1
			path = append(path, item)
			above := parents(item)
			item = above[slices.IndexFunc(above, func(parent T) bool { return walk[parent] != ordered })]
		}
		if walk[item] == i+1 {
			cycle := path[slices.Index(path, item):]
			first := slices.Index(cycle, slices.MinFunc(cycle, func(a, b T) int { return rank[a] - rank[b] }))
			cycles = append(cycles, slices.Concat(cycle[first:], cycle[:first]))
		}
	}
	return cycles
}

// Reachable returns starts and everything that next leads to from them, breadth first.
func Reachable[T comparable](starts []T, next func(T) []T) []T {
	seen := make(map[T]bool, len(starts))
	var reached []T
	visit := func(items []T) {
		for _, item := range items {
			if !seen[item] {
				seen[item] = true
				reached = append(reached, item)
			}
		}
	}
	visit(starts)
	for i := 0; i < len(reached); i++ {
		visit(next(reached[i]))
	}
	return reached
}
