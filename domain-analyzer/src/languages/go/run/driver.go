// Package fencepostdriver calls a function for each case that is asked for, and writes a line of
// JSON for each outcome. It is built by the user's Go, from 1.16 on.
package fencepostdriver

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	maxDepth = 8
	maxSize  = 2000
)

type (
	list   = []interface{}
	object = map[string]interface{}
)

// Results gathers all that a call returns.
func Results(values ...interface{}) []interface{} { return values }

// Run makes the calls and ends the process. The errors are those that the package names.
func Run(returnsError bool, named map[string]interface{}, calls []func() []interface{}) {
	file, err := os.OpenFile(os.Getenv("FENCEPOST_ANSWERS"), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		panic(err)
	}
	var numbers []int
	for number := 0; ; numbers = append(numbers, number) {
		if _, err := fmt.Scan(&number); err != nil {
			break
		}
	}
	answers := json.NewEncoder(file)
	answers.Encode(object{"returns": nil})
	for _, number := range numbers {
		answers.Encode(attempt(calls[number], returnsError, named))
	}
	os.Exit(0)
}

func attempt(call func() []interface{}, returnsError bool, named object) (outcome object) {
	defer func() {
		if cause := recover(); outcome == nil {
			if _, isFault := cause.(runtime.Error); isFault || !panickedInProject() {
				outcome = object{"fails": fmt.Sprintf("%.200s", fmt.Sprint("a panic: ", cause))}
			} else {
				outcome = object{"raises": list{"", "panic"}}
			}
		}
	}()
	results := call()
	if last := len(results) - 1; returnsError {
		if err, failed := results[last].(error); failed {
			return object{"raises": list{"", nameOf(err, named)}}
		}
		results = results[:last]
	}
	switch len(results) {
	case 0:
		return object{"returns": list{"plain", nil}}
	case 1:
		return object{"returns": encode(reflect.ValueOf(results[0]), 0)}
	}
	return object{"returns": append(list{"tuple"}, encode(reflect.ValueOf(results), 0)[1:]...)}
}

func nameOf(err error, named object) string {
	first := ""
	for name, value := range named {
		if known, ok := value.(error); ok && errors.Is(err, known) && (first == "" || name < first) {
			first = name
		}
	}
	return first
}

// It must be called by the function that recovers.
func panickedInProject() bool {
	callers := make([]uintptr, 16)
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers)])
	for {
		frame, more := frames.Next()
		if !more || !strings.HasPrefix(frame.Function, "runtime.") && !strings.HasPrefix(frame.Function, "log.") {
			root := filepath.ToSlash(os.Getenv("FENCEPOST_ROOT"))
			return strings.HasPrefix(frame.File, root) && !strings.HasPrefix(frame.File, root+"/vendor/")
		}
	}
}

// A kind and its parts. What no test can write is "other".
func encode(value reflect.Value, depth int) list {
	switch value.Kind() {
	case reflect.String, reflect.Slice, reflect.Array, reflect.Map:
		if value.Len() > maxSize {
			depth = maxDepth
		}
	}
	if depth >= maxDepth {
		return list{"other", "very large value"}
	}
	switch value.Kind() {
	case reflect.Invalid:
		return list{"plain", nil}
	case reflect.Bool:
		return list{"plain", value.Bool()}
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		return list{"int", strconv.FormatInt(value.Int(), 10)}
	case reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64, reflect.Uintptr:
		return list{"int", strconv.FormatUint(value.Uint(), 10)}
	case reflect.Float32, reflect.Float64:
		return list{"float", strconv.FormatFloat(value.Float(), 'g', -1, value.Type().Bits())}
	case reflect.String:
		if utf8.ValidString(value.String()) {
			return list{"plain", value.String()}
		}
	case reflect.Ptr, reflect.Interface:
		return encode(value.Elem(), depth+1)
	case reflect.Func, reflect.Chan:
		if value.IsNil() {
			return list{"plain", nil}
		}
	case reflect.Slice, reflect.Array:
		items := list{"list"}
		for at := 0; at < value.Len(); at++ {
			items = append(items, encode(value.Index(at), depth+1))
		}
		return items
	case reflect.Map:
		keys, entries := value.MapKeys(), list{"dict"}
		sort.Slice(keys, func(a, b int) bool { return fmt.Sprint(keys[a]) < fmt.Sprint(keys[b]) })
		for _, key := range keys {
			entries = append(entries, encode(key, depth+1), encode(value.MapIndex(key), depth+1))
		}
		return entries
	case reflect.Struct:
		fields := object{}
		for at := 0; at < value.NumField(); at++ {
			fields[value.Type().Field(at).Name] = encode(value.Field(at), depth+1)
		}
		if value.Type().Name() == "" {
			return list{"record", fields}
		}
		return list{"object", value.Type().PkgPath(), value.Type().Name(), fields}
	}
	return list{"other", value.Type().String()}
}
