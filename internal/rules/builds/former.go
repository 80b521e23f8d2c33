package builds

import (
	"github.com/pinfloat/pinfloat/internal/config/lock"
	"github.com/pinfloat/pinfloat/internal/config/policy"
)

// Lock files of commit 234d291 name some tracked entries by an earlier rule for variants. This file is the one
// step that reads such an entry. Which name it should have now depends on the chart's tag, so the step cannot
// run before an image asks for it.

// withFormerEntry gives a want the entry under its series' former name, if the file has none under today's.
// One that fits serves until lock renames it. One that has left its variant keeps its name, and that variant.
func (w Want) withFormerEntry(entries lock.Entries) Want {
	if w.Series == nil || w.Series.Has(w.locked.Tag) {
		return w
	}
	asFormer := w
	if asFormer.Series = w.Rule.Track.Former(w.Tag); asFormer.Series == nil {
		return w
	}
	switch former := entries[asFormer.entry().Key()]; {
	case former.Digest == "", w.locked.Digest != "" && w.locked != former:
	case w.Series.Has(former.Tag):
		w.storedKey, w.locked = former.Key(), former
		w.locked.Series = w.Series.String()
	case asFormer.fits(former.Tag):
		w.started = new(w)
		series, err := asFormer.Series.KeepingVariantOf(former.Tag, w.Series == w.OnRuntime)
		if err != nil {
			w.Untrackable = untrackable(former.Tag, err, w.Rule)
		}
		w.Series, w.locked = &series, former
	}
	return w
}

// asStarted undoes that step, so that it can run on another file.
func (w Want) asStarted() Want {
	if w.started != nil {
		w = *w.started
	}
	w.storedKey = ""
	return w
}

// Tracking returns the want for a rule's series, from a tag. It has no series if the tag starts none. A tag that
// only the earlier rule took for a start can still be served by its entry, which then cannot move.
func Tracking(rule *policy.ImageRule, tag string) Want {
	series, err := rule.Track.From(tag)
	if err != nil {
		return Want{Tag: tag, Series: rule.Track.Former(tag), Untrackable: untrackable(tag, err, rule)}
	}
	return Want{Tag: tag, Series: &series, OnRuntime: rule.Track.OnRuntime(tag)}
}
