package oozie

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"flowrun/flow/oozie/behaviour"
)

// This file builds the command of a spark action.

func (r *resolver) spark() {
	r.passJavaOptions("SPARK_SUBMIT_OPTS")
	application := r.sparkApplication()
	written := r.sparkOptions()
	start := slices.Concat(words("spark-submit", "--master", r.value("master")),
		option("--deploy-mode", r.value("mode")), words("--name", r.value("name")), option("--class", r.value("class")))
	end := append(words(application), r.texts("arg")...)
	r.run(start, written, end)

	jars, others := r.shipped()
	isApplication := func(name string) bool { return name == path.Base(application) }
	jars, others = slices.DeleteFunc(jars, isApplication), slices.DeleteFunc(others, isApplication)
	var files, archives, classPath []string
	if strings.HasPrefix(r.value("master"), "yarn") {
		files, archives = others, r.packedArchives()
	}
	if len(others) > 0 {
		classPath = words(".")
	}
	options := mergeOption(written, "--jars", "spark.jars", ",", jars)
	options = mergeOption(options, "--files", "spark.files", ",", files)
	options = mergeOption(options, "--archives", "spark.archives", ",", archives)
	options = mergeOption(options, "--driver-class-path", "spark.driver.extraClassPath", ":", classPath)
	const defaults, flag = "spark-defaults.conf", "--properties-file"
	switch {
	case !slices.Contains(others, defaults):
	case slices.Contains(options, flag):
		r.ignored = append(r.ignored, defaults+" (spark-submit reads only the "+flag+")")
	default:
		options = append(options, flag, defaults)
	}
	r.extend(start, options, end)
}

func (r *resolver) sparkOptions() []string {
	text := r.value("spark-opts")
	switch {
	case text == "":
		return nil
	case !r.release().Has(behaviour.SparkOptsQuotes):
		return strings.Split(text, " ")
	case !r.release().Has(behaviour.SparkOptsByOption):
		return splitSparkWords(text)
	}
	options := splitSparkOptions(text)
	if slices.ContainsFunc(options, func(value string) bool { return strings.ContainsAny(value, " \t\n\"") }) {
		r.noteRelease("<spark-opts> is split at each --option, not at spaces", behaviour.SparkOptsByOption)
	}
	return options
}

// mergeOption adds items to a list that is given with flag or as the setting key. spark-submit takes only the last
// such list. The server joins those of --files and --archives, and of two files with one name keeps the written one.
func mergeOption(options []string, flag, key, separator string, items []string) []string {
	joins := flag == "--files" || flag == "--archives"
	var rest, lists []string
	for i := 0; i < len(options); i++ {
		if i+1 < len(options) && options[i] == flag {
			lists = append(lists, options[i+1])
			i++
		} else if list, joined := strings.CutPrefix(options[i], flag+"="); joined {
			lists = append(lists, list)
		} else {
			rest = append(rest, options[i])
		}
	}
	if len(items) == 0 && (len(lists) < 2 || !joins) {
		return options
	}
	if len(lists) == 0 {
		// The flag would hide the setting.
		for _, word := range options {
			if list, isSetting := strings.CutPrefix(word, key+"="); isSetting {
				lists = words(list)
			}
		}
	} else if !joins {
		lists = lists[len(lists)-1:]
	}
	written := map[string]bool{}
	for item := range strings.SplitSeq(strings.Join(lists, separator), separator) {
		written[linkOf(item)] = item != ""
	}
	for _, item := range items {
		if !written[linkOf(item)] {
			lists = append(lists, item)
		}
	}
	return append(rest, flag, strings.Join(lists, separator))
}

// linkOf is the name that PATH or PATH#NAME has in a working directory.
func linkOf(item string) string {
	name, link, _ := strings.Cut(item, "#")
	return cmp.Or(link, path.Base(name))
}

// sparkApplication stages the jar if it is under a mount, as a local spark-submit cannot fetch it from the cluster.
func (r *resolver) sparkApplication() string {
	jar := r.body.Child("jar")
	first, _, _ := strings.Cut(jar.Text(), ",")
	r.checkSparkJar(first, jar.TextPos())
	at := ResolvePath(first, r.job.Dir)
	_, shared := r.job.sharedFile(at)
	if (r.job.Mounts.Covers(at) || shared) && !ParseURI(first).IsRelative() {
		return r.stage(first, jar)
	}
	return first
}
