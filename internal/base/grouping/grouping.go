// Package grouping collects the items of a list that belong together.
package grouping

// By collects the items that have a key, in the order that keys first come.
func By[T any, K comparable](items []T, keyOf func(*T) (K, bool)) (groups [][]*T) {
	index := map[K]int{}
	for i := range items {
		key, ok := keyOf(&items[i])
		if !ok {
			continue
		}
		if _, known := index[key]; !known {
			index[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], &items[i])
	}
	return groups
}
