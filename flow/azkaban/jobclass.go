package azkaban

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"

	"flowrun/flow"
	"flowrun/flow/diag"
	"flowrun/flow/java"
	"flowrun/internal/localfs"
	"flowrun/internal/phrase"
)

const keyJobClass = "job.class"

// addJobClass starts the class's main method.
// The server calls another method, through classes of its own that flowrun lacks.
func (l *Launch) addJobClass(node *flow.Node, server Server, files Files) {
	v := l.Values
	class := java.Trim(v.get(keyJobClass))
	if class == "" {
		l.Problem = diag.Problemf(node.Pos, "the job has no %s", keyJobClass).
			WithHelp("set it; to run a java.class instead, use the job type %s", TypeJava)
		return
	}
	classpath := l.classpath(files)
	if l.Type == typeHadoopJava {
		classpath = append(classpath, l.typeClasspath()...)
	}
	var locations []string
	for _, item := range classpath {
		if path.Base(item) == "*" {
			locations = append(locations, l.expandJars(item, files)...)
		} else {
			locations = append(locations, item)
		}
	}
	location, err := l.findMain(class, locations, files)
	command := l.javaCommand(server, classpath, class)
	if l.Type == typeHadoopJava {
		command = l.hadoopCommand(classpath, location, class, files)
	}
	if err == nil {
		method := cmp.Or(v.get("method.run"), "run")
		const message = "flowrun calls main of %s, where the server calls %s"
		command.Warning = diag.Problemf(v.pos(keyJobClass), message, class, method).
			WithHelp("main gets main.args, and the job's properties are in $JOB_PROP_FILE")
	} else if l.Problem == nil {
		l.Problem = localProblem(v.pos(keyJobClass), "%v", err)
	}
	l.Commands = []flow.Command{command}
}

// hadoopCommand leaves it to Hadoop's client to add its own jars and settings, as the plugin does on the server.
func (l *Launch) hadoopCommand(classpath []string, location, class string, files Files) flow.Command {
	l.passToHadoop(classpath)
	if !l.Values.has("env.HADOOP_USER_CLASSPATH_FIRST") {
		l.Env = append(l.Env, "HADOOP_USER_CLASSPATH_FIRST=true")
	}
	// Only code in the job's JVM can add to the defaults of Hadoop's configuration.
	l.leaveOutPrefix(injectPrefix)
	args := []string{"hadoop", class}
	// Hadoop 3 takes a class with no package only after a jar, whose Main-Class would run in its place.
	if !strings.Contains(class, ".") && path.Ext(location) == ".jar" && !hasMainClass(files, l.inDir(location)) {
		args = []string{"hadoop", "jar", location, class}
	}
	return flow.Command{Args: append(args, SplitCommand(l.Values.get("main.args"))...)}
}

func hasMainClass(files Files, jar string) bool {
	manifest, _ := readClass(files, jar, "META-INF/MANIFEST.MF")
	return strings.Contains("\n"+strings.ToLower(string(manifest)), "\nmain-class:")
}

// findMain returns the folder or jar that holds a class, and an error unless the class has or inherits a main method.
func (l *Launch) findMain(class string, locations []string, files Files) (string, error) {
	// Only a damaged jar has a longer line of ancestors, or a cycle.
	const maxAncestors = 20
	found, location, err := l.findClass(strings.ReplaceAll(class, ".", "/"), locations, files)
	switch {
	case errors.Is(err, fs.ErrNotExist) && len(locations) == 0:
		return "", fmt.Errorf("there is no jar that could contain the class %s", class)
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("there is no class %s in %s", class, phrase.List(locations, 3))
	case err != nil:
		return location, fmt.Errorf("cannot read the class %s from %s: %w", class, location, localfs.Cause(err))
	}
	for i := 0; i < maxAncestors && err == nil && !found.hasMain && !strings.HasPrefix(found.super, "java/"); i++ {
		found, _, err = l.findClass(found.super, locations, files)
	}
	if !found.hasMain {
		const message = "the class %s has no main method, so only the server's %s plugin can run it"
		return location, fmt.Errorf(message, class, l.Type)
	}
	return location, nil
}

// findClass takes the first class of a name, as Java does. An unreadable jar matters only if no other has the class.
func (l *Launch) findClass(name string, locations []string, files Files) (classFile, string, error) {
	unreadable, failure := "", fs.ErrNotExist
	for _, location := range locations {
		content, err := readClass(files, l.inDir(location), name+".class")
		if err == nil {
			class, err := parseClass(content)
			return class, location, err
		}
		if unreadable == "" && !errors.Is(err, fs.ErrNotExist) {
			unreadable, failure = location, err
		}
	}
	return classFile{}, unreadable, failure
}

func readClass(files Files, location, name string) ([]byte, error) {
	const largestClass = 16 << 20
	isJar := path.Ext(location) == ".jar"
	if !isJar {
		location = path.Join(location, name)
	}
	file, err := files.Open(location)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if !isJar {
		return readUpTo(file, largestClass)
	}
	jar, err := openJar(file)
	if err != nil {
		return nil, err
	}
	entry, err := jar.Open(name)
	if err != nil {
		return nil, err
	}
	defer entry.Close()
	return readUpTo(entry, largestClass)
}

func openJar(file io.Reader) (*zip.Reader, error) {
	if onDisk, ok := file.(*os.File); ok {
		info, err := onDisk.Stat()
		if err != nil {
			return nil, err
		}
		return zip.NewReader(onDisk, info.Size())
	}
	// A jar inside a zip can only be read from its start, and its index is at its end.
	const largestJar = 256 << 20
	content, err := readUpTo(file, largestJar)
	if err != nil {
		return nil, err
	}
	return zip.NewReader(bytes.NewReader(content), int64(len(content)))
}

func readUpTo(file io.Reader, limit int64) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(file, limit+1))
	if int64(len(content)) > limit {
		return nil, fmt.Errorf("it is larger than %s, flowrun's limit", phrase.Size(limit))
	}
	return content, err
}
