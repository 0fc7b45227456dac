package testfile

import (
	"slices"
	"strings"
	"testing"
)

func TestIs(t *testing.T) {
	for name := range strings.FieldsSeq(`a_test.go x/testdata/in.txt test_a.py TEST_A.PY conftest.py tests/a.rs Tests/CalcTests.swift Calc.Tests/A.cs
		CalcTests/A.swift Calc.UnitTests/A.cs src/CalcTest.php t/basic.t lib/a.t fixtures/expected.txt e2e/login.js E2E/login.js features/add.feature
		features/steps/add.py features/step_definitions/a.rb a.test.tsx A.Spec.JS a.test-d.ts a.cy.ts a.e2e-spec.ts __tests__/a.js src/test/java/A.java
		CalcIT.java TestCalc.java src/androidTest/A.kt CalcSpec.scala spec/a_spec.rb a_test.exs a_SUITE.erl a_unittest.cc a.bats run-tests.sh
		integration_test/a.dart integration-tests/a.js Calc.Tests.ps1 specs/a.js main.tftest.hcl a.test.js.snap`) {
		if !Is(name) {
			t.Errorf("%s is a test", name)
		}
	}
	for name := range strings.FieldsSeq(`a.go latest.go Latest.java LATEST.C contest/a.py Contest.cs attestation.cs protest.rb testing.py testimony.js
		src/features/cart/a.ts src/t/a.js pytest/a.py respec.js OpenApiSpec.java AUDIT.cs specs/001/plan.md docs/test-plan.md test.go Makefile src/lib.rs`) {
		if Is(name) {
			t.Errorf("%s is no test", name)
		}
	}
}

func TestRead(t *testing.T) {
	for name, c := range map[string]struct{ source, want string }{
		"a_test.go": {"func TestA(t *testing.T) {\n\ts := `\nfunc TestQuoted(t *testing.T) {\n}\n`\n\tt.Skip(s)\n}\n// func TestB(t *testing.T) {}\n" +
			"func TestMain(m *testing.M) { m.Run() }\nfunc TestC(t *testing.T) { lexer.Skip(\"t.Skip()\") }", "TestA[t.Skip] TestC[]"},
		"test_a.py": {"@pytest.mark.skipif(\n    X,\n)\nclass TestA:\n    def test_a(self):\n        pass\n\ndef test_b(\n    x,\n):\n    pytest.xfail()\n",
			"TestA[@pytest.mark.skipif] test_a[@pytest.mark.skipif] test_b[pytest.xfail]"},
		"test_b.py": {"def test_a():\n    f()\n    def test_b():\n        f()\nclass TestC:\n    def test_a(self):\n        f()\ndef test_a():\n    f()\n",
			"test_a[a later test of the same name] test_b[its place inside another test a later test of the same name] TestC[] test_a[] test_a[]"},
		"test_c.py":  {"@pytest.fixture\ndef test_a():\n    f()\n@pytest.mark.parametrize('n', [])\ndef test_b(n):\n    f()\n", "test_a[@pytest.fixture] test_b[parametrize('', []]"},
		"b_test.sh":  {"test_a() {\n  f\n}\ntest_a() {\n  g\n}", "test_a[a later test of the same name] test_a[]"},
		"a.test.ts":  {"\ufeffdescribe.skip('s', () => {\r\n  it(\r\n    'a', () => {\r\n  })\r\n})\r\ntest.each([1])(`b`, () => {})\r\n/* it('c', f) */", "s[describe.skip] a[describe.skip] b[]"},
		"lib.rs":     {"fn f<'a>() {}\nmod tests {\n    #[test]\n    #[ignore]\n    fn a() {}\n    fn helper() {}\n    #[tokio::test] async fn b() {}\n}", "a[#[ignore] b[]"},
		"ATest.java": {"class ATest {\n  @Test void a() {}\n  @Disabled(\"x\")\n  @Test\n  void b() {\n  }\n  void helper() {}\n}", "a[] b[@Disabled]"},
		"ATests.cs":  {"class A\n{\n    [Fact(Skip = \"x\")]\n    public void A()\n    {\n    }\n    [Theory]\n    [InlineData(1)]\n    public void B(int n)\n    {\n    }\n}", `A[Skip = "] B[]`},
		"a_spec.rb":  {"RSpec.describe Calc do\n  xit 'a' do\n  end\n  it \"b\" do\n  end\nend", "Calc[] a[xit] b[]"},
		"a_test.cc":  {"TEST(S, DISABLED_A) {\n}\nTEST_F(S, B) {}", "S, A[DISABLED_] S, B[]"},
		"a.bats":     {"@test \"a\" {\n  skip\n}\n@test \"b\" {\n}", "a[skip] b[]"},
		"a.feature":  {"Feature: f\n  @wip\n  Scenario: a\n    Given x\n  Scenario: b\n    Given y", "a[@wip] b[]"},
	} {
		var got []string
		for _, found := range Read(name, c.source).Cases {
			got = append(got, found.Name+"["+strings.Join(found.Markers, " ")+"]")
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestHiddenFolder(t *testing.T) {
	for name, hidden := range map[string]bool{"test_a.py": false, "tests/test_a.py": false, "tests/.old/test_a.py": true, ".old/a.test.js": true} {
		if got := Read(name, "").Markers; (got != nil) != hidden {
			t.Errorf("%s: %q", name, got)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("func TestA(t *testing.T) {\n\t`\n}\n/*")
	f.Add("@Test\n)\n\n  void a(\n'''")
	f.Fuzz(func(t *testing.T, source string) {
		for extension := range syntaxes() {
			file := Read("a_test"+extension, source)
			if slices.ContainsFunc(file.Cases, func(c Case) bool { return c.Name == "" }) || slices.Contains(file.Rest, "") {
				t.Errorf("%s: a case without a name, or a blank line: %+v", extension, file)
			}
		}
	})
}
