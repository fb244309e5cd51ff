"""Written Go tests are formatted, pass `go vet` and `go test`, and are written once."""

import textwrap

import pytest

from conftest import tool

LIMITS = """
    package limits

    import (
        "errors"
        "time"
    )

    const Adult = 18
    const Patience = 90 * time.Second

    var ErrNegative = errors.New("negative")

    type Level uint8

    const (
        Low Level = iota + 1
        High
    )
"""
SHOP = """
    package shop

    import (
        "context"
        "errors"
        "fmt"
        "os"
        "strconv"
        "sync"
        "time"

        "example.com/shop/limits"
    )

    type Celsius float64

    type Item struct {
        Price int
        Tags  []string
    }

    type Cart struct {
        mu    sync.Mutex
        Items []Item
        Owner *Item
        limit int
    }

    func Price(age int) (int, error) {
        switch {
        case age < 0:
            return 0, fmt.Errorf("age %d: %w", age, limits.ErrNegative)
        case age > 130:
            return 0, errors.New("too old")
        case age < limits.Adult:
            return 5, nil
        }
        return 10, nil
    }

    func Quote(ctx context.Context, name string) (text string, ok bool, err error) {
        age, err := strconv.Atoi(name)
        if err != nil {
            return
        }
        price, err := Price(age)
        if err != nil {
            return "", false, err
        }
        return fmt.Sprintf("\\"%d\\"\\n", price), price > 5, nil
    }

    func Heat(t Celsius, scale float32) (limits.Level, Celsius, float32) {
        if t > 37.5 && scale <= 0.1 {
            return limits.High, t / 3, scale * 3
        }
        return limits.Low, t, scale
    }

    func Wait(d time.Duration, retries *int, since time.Time) time.Duration {
        if retries != nil && *retries > 3 {
            panic("giving up")
        }
        return min(d, limits.Patience)
    }

    func Hex(c byte, rest ...any) []byte {
        if 'a' <= c && c <= 'f' {
            return []byte{c, c - 32}
        }
        return nil
    }

    func Make(price int) *Item {
        if price >= 100 {
            return &Item{Price: price, Tags: []string{"dear"}}
        }
        return nil
    }

    func Lookup(size int, file *os.File) string {
        if size > 4 {
            return file.Name()
        }
        return "small"
    }

    func (c *Cart) Full() bool {
        c.mu.Lock()
        defer c.mu.Unlock()
        return len(c.Items) > 1 || c.limit >= 7
    }

    func (c *Cart) Reset(limit int) {
        if limit < 0 {
            panic("negative")
        }
        c.limit = limit
    }
"""
EXTERNAL_TEST = """
    package shop_test

    import (
        "fmt" // for the example
        "testing"

        store "example.com/shop"
    )

    func TestPrice(t *testing.T) {
        for _, age := range []int{17, 18} {
            fmt.Println(store.Price(age))
        }
    }
"""


def write_go(project, name, code):
    """With the tabs that gofmt wants."""
    project.write(name, textwrap.dedent(code).replace("    ", "\t"))


@pytest.fixture
def shop(project):
    project.write("go.mod", "module example.com/shop\n\ngo 1.21\n")
    write_go(project, "limits/limits.go", LIMITS)
    write_go(project, "shop.go", SHOP)
    return project


def go_test(project):
    project.run(tool("go"), "vet", "./...")
    return project.run(tool("go"), "test", "-v", "./...").stdout


def test_written_tests_are_clean_and_pass_and_are_written_once(shop):
    assert shop.check() == []
    shop.fencepost("gen", "shop.go", "--write")
    assert shop.run(tool("gofmt"), "-d", *shop.root.glob("*_test.go")).stdout == ""
    report = go_test(shop)
    for name in ["Price", "Quote", "Heat", "Wait", "Hex", "Make", "CartFull", "CartReset"]:
        assert f"    --- PASS: Test{name}" in report
    assert "    --- SKIP: TestLookup" in report
    written = shop.files()
    shop.fencepost("gen", "shop.go", "--write")
    assert shop.files() == written


def test_written_tests_fail_when_an_edge_moves(shop):
    shop.fencepost("gen", "shop.go::Price", "--write")
    write_go(shop, "shop.go", SHOP.replace("age < limits.Adult", "age <= limits.Adult"))
    assert "Price() = 5, want 10" in shop.run(tool("go"), "test", ".", status=1).stdout


def test_an_external_test_file_is_extended_unless_a_case_needs_the_package(shop):
    write_go(shop, "shop_test.go", EXTERNAL_TEST)
    for name in ["Price", "Wait", "Cart.Full"]:
        shop.fencepost("gen", f"shop.go::{name}", "--write")
    external = shop.read("shop_test.go")
    assert "store.Wait(" in external
    assert "age: -1," in external
    assert "age: 18," not in external
    assert "limit: 7" in shop.read("shop_internal_test.go")
    assert shop.run(tool("gofmt"), "-d", *shop.root.glob("*_test.go")).stdout == ""
    assert "--- PASS: TestCartFull" in go_test(shop)


def test_a_case_whose_argument_cannot_be_read_back_is_written_once(project):
    project.write("go.mod", "module pipe\n")
    project.write(
        "pipe.go",
        """
        package pipe

        type Pipe struct{ err error }

        func (p *Pipe) Close() error {
            if p.err != nil {
                return p.err
            }
            return nil
        }
        """,
    )
    command = ["gen", "pipe.go", "--technique", "classes", "--write"]
    project.fencepost(*command)
    written = project.files()
    project.fencepost(*command)
    assert b"errors.New" in written["pipe_test.go"] and project.files() == written
