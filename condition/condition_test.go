package condition

import (
	"slices"
	"strings"
	"testing"
)

func TestMacroHolds(t *testing.T) {
	tests := []struct {
		good, bad int
		want      []Macro
	}{
		{0, 0, []Macro{AllSuccess, AllFailed, AllDone}},
		{2, 0, []Macro{AllSuccess, AllDone, OneSuccess}},
		{0, 2, []Macro{AllFailed, AllDone, OneFailed}},
		{1, 1, []Macro{AllDone, OneSuccess, OneFailed}},
	}
	for _, test := range tests {
		got := slices.DeleteFunc(allMacros(), func(m Macro) bool { return !m.Holds(test.good, test.bad) })
		if !slices.Equal(got, test.want) {
			t.Errorf("with %d good and %d bad parents %v hold, want %v", test.good, test.bad, got, test.want)
		}
	}
}

func TestParseFindsTheMacro(t *testing.T) {
	for text, want := range map[string]Macro{
		``:                          AllSuccess,
		`( All_Done )`:              AllDone,
		`${p:x} == 1 || one_failed`: OneFailed,
		`((all_failed`:              AllFailed,
		`${p:x} == "one_failed"`:    AllSuccess,
		`${p:all_done} == 1`:        AllSuccess,
		`ONE_FAİLED`:                AllSuccess,
	} {
		if got := Parse(text).Macro; got != want {
			t.Errorf("the macro of %q is %s, want %s", text, got, want)
		}
	}
}

func TestVerdictSaysWhatWasRead(t *testing.T) {
	c := Parse(`${p:one} > 10 && ${q:gone} == ${p:quote} && ${p:one} == ${p: one}`)
	one, gone, unsafe, spaced := Ref{"p", "one"}, Ref{"q", "gone"}, Ref{"p", "quote"}, Ref{"p", " one"}
	if want := []Ref{one, gone, unsafe, spaced}; !slices.Equal(c.Refs, want) {
		t.Errorf("Refs = %v, want %v", c.Refs, want)
	}
	verdict := c.Eval(sampleOutput, Null)
	if want := `'1' > 10 && 'null' == 'it's' && '1' == 'null'`; verdict.Filled != want {
		t.Errorf("Filled = %s, want %s", verdict.Filled, want)
	}
	if want := []Ref{gone, spaced}; !slices.Equal(verdict.Missing, want) {
		t.Errorf("Missing = %v, want %v", verdict.Missing, want)
	}
	if want := []Ref{unsafe}; !slices.Equal(verdict.Unsafe, want) {
		t.Errorf("Unsafe = %v, want %v", verdict.Unsafe, want)
	}
}

func TestAnUnfilledValueMakesAllFalseUnlessQuoted(t *testing.T) {
	for text, want := range map[string]bool{
		`${q:gone} != "yes"`:                    false,
		`${q:gone} == "null"`:                   false,
		`${p:one} == 1 || ${q:gone} == 1`:       false,
		`!(${q:gone} == 1)`:                     false,
		`${p:one} == 1`:                         true,
		`"${q:gone}" != "yes" && ${p:one} == 1`: true,
		`'${q:gone}' == "$\u007bq:gone}"`:       true,
	} {
		if verdict := Parse(text).Eval(sampleOutput, Unfilled); verdict.Holds != want || verdict.Err != nil {
			t.Errorf("%s gives %+v, want %t", text, verdict, want)
		}
	}
}

func TestVerdictSaysWhyItHasNoAnswer(t *testing.T) {
	for text, want := range map[string]string{
		`all_done &&`:          `a value is missing after "&&"`,
		`((all_done`:           `a "(" is never closed`,
		`1 == 1)`:              `a ")" has no matching "("`,
		`1 == 1 2`:             `an operator is missing between "1" and "2"`,
		`'${p:x}' == '1'`:      `"${p:x}" must not be in quotes`,
		`all_done && ALL_DONE`: `a second macro`,
		`${p:text}`:            `the result is the text "abc"`,
		`1 == 1 && 7`:          `the result is the number 7`,
	} {
		if err := Parse(text).Eval(sampleOutput, Null).Err; err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want an error that says %s", text, err, want)
		}
	}
}

func TestABlankTextAlwaysHolds(t *testing.T) {
	checkOutcomes(t, []evalTest{{"", isTrue}, {" \t", isTrue}})
}

func TestOnlyNestingIsBounded(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("(", depth) + "1 == 1" + strings.Repeat(")", depth) }
	checkOutcomes(t, []evalTest{
		{nested(MaxDepth), isTrue},
		{nested(MaxDepth + 1), malformed},
		{strings.Repeat("!", MaxDepth+1) + "1", malformed},
		{strings.Repeat("(1 == 1) && ", 10*MaxDepth) + "all_done", isTrue},
	})
}

func FuzzCondition(f *testing.F) {
	for _, test := range scriptTests {
		f.Add(test.text)
	}
	for _, test := range refusalTests {
		f.Add(test.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		c := Parse(text)
		verdict := c.Eval(sampleOutput, Null)
		if verdict.Holds && verdict.Err != nil || c.Malformed() != nil && verdict.Err == nil {
			t.Errorf("%q gives %+v, and is malformed: %v", text, verdict, c.Malformed())
		}
		refusals := Check(text).Refusals
		if accepted := len(refusals) == 0; accepted != operandsPass(text) {
			t.Errorf("the explanations changed the verdict on %q: %+v", text, refusals)
		}
		runnable := !slices.ContainsFunc(refusals, func(r Refusal) bool { return !r.Runnable })
		if len(refusals) > 0 && runnable && c.Malformed() != nil {
			t.Errorf("%q is called runnable, but %v", text, c.Malformed())
		}
	})
}

// operandsPass is the upload's verdict with no attempt to explain it.
func operandsPass(text string) bool {
	macros := 0
	for _, p := range splitOperands(text) {
		if _, ok := macroNamed(p.text); ok {
			macros++
		} else if !operandPattern().MatchString(p.text) {
			return false
		}
	}
	return macros <= 1
}
