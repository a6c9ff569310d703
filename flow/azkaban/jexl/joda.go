package jexl

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"flowrun/flow/java"
)

type momentKind string

const (
	dateTime      momentKind = "DateTime"
	localDate     momentKind = "LocalDate"
	localDateTime momentKind = "LocalDateTime"
)

// moment is one of Joda's three date classes. The local kinds have no zone and are held in UTC.
type moment struct {
	kind momentKind
	t    time.Time
}

// maxYear is a little short of where Joda's milliseconds overflow.
const maxYear = 290_000_000

var errTooFar = unsupported("a date this far in the past or future")

// momentAt is the instant t, or for a local kind what a clock in t's zone shows then.
func momentAt(kind momentKind, t time.Time) (value, error) {
	switch kind {
	case localDate:
		t = midnight(t)
	case localDateTime:
		t = java.WallClock(t)
	case dateTime:
	}
	if t.Year() > maxYear || t.Year() < -maxYear {
		return nil, errTooFar
	}
	return moment{kind, t}, nil
}

// momentFromWall reads a wall-clock time in a zone, which matters only for a DateTime.
func momentFromWall(kind momentKind, wall time.Time, in *time.Location) (value, error) {
	if kind != dateTime {
		return momentAt(kind, wall)
	}
	t := earliestInZone(wall, in)
	if !java.WallClock(t).Equal(wall) {
		return nil, fmt.Errorf("the clocks skip %s", wall.Format(time.DateTime))
	}
	return momentAt(kind, t)
}

func newMoment(kind momentKind, c call) (value, error) {
	if c.hasNull() {
		return nil, errUnsupportedCall
	}
	args, in, zoned := c.args, c.now.Location(), false
	if len(args) > 0 {
		if last, ok := args[len(args)-1].(zone); ok {
			args, in, zoned = args[:len(args)-1], last.location, true
		}
	}
	if len(args) == 0 {
		return momentAt(kind, c.now.In(in))
	}
	if len(args) > 1 {
		return momentFromFields(kind, c, len(args), in)
	}
	switch source := args[0].(type) {
	case text:
		if zoned && kind != dateTime {
			return nil, errUnsupportedCall
		}
		return parseMoment(kind, string(source), in, false)
	case moment:
		if source.kind == dateTime && zoned {
			return momentAt(kind, source.t.In(in))
		}
		if source.kind == dateTime || source.kind == kind && !zoned {
			return momentAt(kind, source.t)
		}
		return nil, errUnsupportedCall
	}
	if slices.Contains([]string{"int", "long", "Date"}, parameterType(args[0])) && widthOf(args[0]) != bigWidth {
		return momentAt(kind, c.instant().In(in))
	}
	return nil, errNoMethod
}

// momentFromFields is the constructors that take count numbers: year, month, day and perhaps the time.
func momentFromFields(kind momentKind, c call, count int, in *time.Location) (value, error) {
	fits := count >= 5 && count <= 7
	if kind == localDate {
		fits = count == 3
	}
	if !fits || kind != dateTime && count < len(c.args) {
		return nil, errNoMethod
	}
	var fields civil
	for i := range count {
		if parameterType(c.args[i]) != "int" {
			return nil, errNoMethod
		}
		fields[i] = c.int(i)
	}
	wall, err := fields.wall()
	if err != nil {
		return nil, err
	}
	return momentFromWall(kind, wall, in)
}

func (m moment) class() string { return string(m.kind) }

func (m moment) isUnsupported(name string) bool {
	switch name {
	case "centuryOfEra", "era", "get", "getCenturyOfEra", "getChronology", "getEra", "getYearOfCentury", "getYearOfEra",
		"isSupported", "property", "weekyear", "withCenturyOfEra", "withEra", "withField", "withFieldAdded",
		"withFields", "withPeriodAdded", "withWeekyear", "withYearOfCentury", "withYearOfEra", "yearOfCentury",
		"yearOfEra":
		return true
	case "fromCalendarFields", "fromDateFields", "getField", "getFieldType", "getFieldTypes", "getFields", "getValue",
		"getValues", "indexOf":
		return m.kind != dateTime
	case "toDateMidnight":
		return m.kind != localDateTime
	case "toDateTime", "toDateTimeAtCurrentTime", "toDateTimeAtMidnight", "toInterval", "toLocalDateTime":
		return m.kind == localDate
	case "toLocalTime", "withDurationAdded":
		return m.kind != localDate
	case "toCalendar", "toDateTimeISO", "toGregorianCalendar", "toInstant", "toMutableDateTime", "toMutableDateTimeISO",
		"toTimeOfDay", "toYearMonthDay", "withChronology", "withEarlierOffsetAtOverlap", "withLaterOffsetAtOverlap":
		return m.kind == dateTime
	}
	return false
}

// passesNullToJoda reports whether the call has a null that Joda would take for "now", "the default zone"
// or "nothing", if JEXL can pick an overload at all.
func passesNullToJoda(c call) bool {
	switch c.name {
	case "isAfter", "isBefore", "isEqual", "minus", "plus", "now", "toDate", "toDateTime", "toDateTimeAtStartOfDay",
		"withDate", "withTime", "withZone", "withZoneRetainFields":
		return c.hasNull()
	}
	return c.signature == "toString(String,null)" || c.signature == "toString(null,null)"
}

func (m moment) call(c call) (value, error) {
	if passesNullToJoda(c) {
		return nil, errUnsupportedCall
	}
	switch c.signature {
	case "toString()":
		return m.iso(), nil
	case "toString(String)":
		return m.format(c.text(0))
	case "now()", "now(DateTimeZone)":
		return newMoment(m.kind, c)
	case "parse(String)":
		return parseMoment(m.kind, c.text(0), c.now.Location(), true)
	case "toDate()":
		return m.toDate(c.now.Location())
	}
	if c.takes(string(m.kind)) && slices.Contains([]string{"compareTo", "isAfter", "isBefore", "isEqual"}, c.name) {
		order, err := compareSameClass(m, c.args[0])
		return comparisonResult(c.name, order), err
	}
	if result, handled, err := m.callField(c); handled {
		return result, err
	}
	if m.kind == dateTime {
		return m.callZoned(c)
	}
	return m.callLocal(c)
}

func comparisonResult(method string, order int) value {
	switch strings.TrimSuffix(method, "Now") {
	case "isAfter":
		return boolean(order > 0)
	case "isBefore":
		return boolean(order < 0)
	case "isEqual":
		return boolean(order == 0)
	}
	return newInt(order)
}

// callZoned runs the methods that only DateTime has.
func (m moment) callZoned(c call) (value, error) {
	switch c.signature {
	case "getMillis()":
		return newLong(m.t.UnixMilli()), nil
	case "withMillis(int)", "withMillis(long)":
		return momentAt(dateTime, c.instant().In(m.t.Location()))
	case "plus(int)", "plus(long)":
		return m.add(unit{millis: 1}, c.long(0))
	case "minus(int)", "minus(long)":
		return m.add(unit{millis: -1}, c.long(0))
	case "isAfter(int)", "isAfter(long)", "isBefore(int)", "isBefore(long)", "isEqual(int)", "isEqual(long)":
		return comparisonResult(c.name, m.t.Compare(c.instant())), nil
	case "isAfterNow()", "isBeforeNow()", "isEqualNow()":
		return comparisonResult(c.name, m.t.Compare(c.now)), nil
	case "getZone()":
		return zone{m.t.Location()}, nil
	case "withZone(DateTimeZone)", "toDateTime(DateTimeZone)":
		return momentAt(dateTime, m.t.In(c.zone()))
	case "withZoneRetainFields(DateTimeZone)":
		return momentAt(dateTime, inZoneKeepingOffset(java.WallClock(m.t), c.zone(), m.t))
	case "withTimeAtStartOfDay()":
		return momentAt(dateTime, earliestInZone(midnight(m.t), m.t.Location()))
	case "toDateTime()":
		return m, nil
	case "toLocalDate()":
		return momentAt(localDate, m.t)
	case "toLocalDateTime()":
		return momentAt(localDateTime, m.t)
	case "withDate(LocalDate)":
		return nil, errUnsupportedCall
	}
	return nil, errNoMethod
}

func (m moment) callLocal(c call) (value, error) {
	switch string(m.kind) + "." + c.signature {
	case "LocalDate.toDateTimeAtStartOfDay()", "LocalDate.toDateTimeAtStartOfDay(DateTimeZone)":
		return momentAt(dateTime, earliestInZone(m.t, c.zone()))
	case "LocalDateTime.toDateTime()", "LocalDateTime.toDateTime(DateTimeZone)":
		return momentFromWall(dateTime, m.t, c.zone())
	case "LocalDateTime.toLocalDate()":
		return momentAt(localDate, m.t)
	case "LocalDateTime.toDateTime(DateTime)":
		return nil, errUnsupportedCall
	}
	return nil, errNoMethod
}

func (m moment) toDate(server *time.Location) (value, error) {
	if m.kind == dateTime {
		return date{m.t.In(server)}, nil
	}
	t := earliestInZone(m.t, server)
	if !java.WallClock(t).Equal(m.t) {
		return nil, unsupported("toDate() of a time that the clocks skip")
	}
	return date{t}, java.CheckCalendar(t)
}
