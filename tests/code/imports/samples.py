"""For each language, a file with every spelling of an import, and with look-alikes.

Each look-alike imports `no`. The expected imports are given as `LINE TEXT`.
"""

SAMPLES = {}


def sample(paths, source, expected):
    for path in paths.split():
        SAMPLES[path] = (source.encode(), [line.strip() for line in expected.strip().splitlines()])


sample(
    "a.py",
    r'''"""Use it so:
import no
"""
import os, a.b as c  # import no
from . import x; from ..up import (
    one as uno,  # import no)
    two,
)
from fromage \
    import *
from.here import é
s = 'import no'; t = rb"\"; import no"
def f():
    if s: import inner
    importlib.import_module("dyn")
    import_module(".rel", __package__), import_module("..c", package="a.b.x")
    __import__("pkg", fromlist=["sub"])
    import_module(name), import_module("no" + s), import_module(f"no{s}"), self.import_module("no")
    import_module(".no", other), reimport("no"), important
from importlib import import_module as load
load(name="aliased")
''',
    """
    4 import os
    4 import a.b
    5 from . import x
    5 from ..up import one
    5 from ..up import two
    9 from fromage import *
    11 from .here import é
    14 import inner
    15 import_module("dyn")
    16 import_module(".rel")
    16 import_module("a.b.c")
    17 __import__("pkg.sub")
    20 from importlib import import_module
    21 import_module("aliased")
    """,
)
sample(
    "f_strings.py",
    '''a = f"{d["x; import no"]} {{ import no"
b = f"{__import__('inside').x}"
c = f"""{
  d["""
import no
"""]}"""
import last
''',
    """
    2 __import__("inside")
    7 import last
    """,
)
sample(
    "a.js a.jsx a.ts a.tsx",
    r"""import a, * as b from 'one'
import {
  c, // import "no"
  from, "d e" as f
} from "two" with { type: "json" };
import 'three'; export * as g from './four'; export { h } from "five"
/* require("no") */ const s = "import x from 'no'", r = /import 'no'"/;
const t = `require("no") ${require("six")}`;
async function f() { await import(/* chunk */ `seven`); module.require('\x65ight') }
loader.require("no"); require("no" + s); require(s); import(`no${s}`); import.meta.url;
const o = { import: 1, ...require("nine") }; export { o };
import type from "ten"
""",
    """
    1 import "one"
    2 import "two"
    6 import "three"
    6 export from "./four"
    6 export from "five"
    8 require("six")
    9 import("seven")
    9 require("eight")
    11 require("nine")
    12 import "ten"
    """,
)
sample(
    "types.ts types.tsx",
    """import type { A } from "one";
import x = require("two");
export type * from "three";
type T = typeof import("four");
import Alias = no.thing;
export type { A };
import type B from "five";
""",
    """
    1 import type "one"
    2 require("two")
    3 export type from "three"
    4 import("four")
    7 import type "five"
    """,
)
sample(
    "text.jsx text.tsx",
    """const a = <p>Don't import x from "no" & require("no")</p>;\nimport("yes");\n""",
    '2 import("yes")',
)
sample(
    "a.go",
    """package a // import "no"
import "fmt"
import (
    // "no"
    _ "embed"; . `math`
    h "net/http" /* "no" */
)
import ()
var s = `
import "no"
`
""",
    """
    2 import "fmt"
    5 import "embed"
    5 import "math"
    6 import "net/http"
    """,
)
sample(
    "a.rs",
    r"""use std::{fs::{self, File as F}, /* no, */ io::*};
pub(crate) use ::serde::Serialize;
extern crate alloc as heap;
mod web;
/* /* nested */ use no; */ /// use no;
const S: &str = r#"" use no;"#; const Q: char = '"';
fn f<'a>(x: &'a u8) -> impl Sized + use<'a> {
    use super::r#type::T;
    fs::read(u8::MAX, web::x(), Vec::new(), x.parse::<u8>(), "use no;");
    let y = ::tokio::spawn(crate::db::open());
}
cfg_rt! { use rt::Handle; }
macro_rules! m { ($n:ident) => { use $n::no; use $crate::yes; } }
""",
    """
    1 use std::fs
    1 use std::fs::File
    1 use std::io::*
    2 use serde::Serialize
    3 extern crate alloc
    4 mod web
    8 use super::type::T
    10 tokio::spawn
    10 crate::db::open
    12 use rt::Handle
    13 use crate::yes
    """,
)
sample(
    "A.java",
    '''package a;
import java.sql.*; import static org.junit . /* c */
    Assert.assertTrue;
import module java.base;
// import no.A;
class A { String s = """
import no.A;
"""; char c = '"'; String t = "import no.A;"; }
''',
    """
    2 import java.sql.*
    2 import static org.junit.Assert.assertTrue
    4 import module java.base
    """,
)
sample(
    "a.kt",
    '''@file:JvmName("import no")
package a
import a.b.C as D
import a.`in`.*
/* /* nested */
import no.A
*/
fun import(x: Int) = """${f("""
import no.A
""")}"""
fun g() {
    import(1)
}
''',
    """
    3 import a.b.C
    4 import a.in.*
    """,
)
sample(
    "a.cs",
    '''global using System.IO;
using static global::System.Math;
using Rows = System.Collections.Generic.List<Acme.Db.Row>;
#if X
using One;
#else
using Two;
#endif
#region don't using No;
namespace A {
    using Inner.@event;
    class B { void F() {
        using var a = Open(); using (var b = Open()) {} using Stream c = Open();
        var s = @"\\"" using No;" + $"{d["using No;"]}" + """ " using No; """; // using No;
    } }
}
''',
    """
    1 global using System.IO
    2 using static System.Math
    3 using System.Collections.Generic.List
    3 using Acme.Db.Row
    5 using One
    7 using Two
    11 using Inner.event
    """,
)
sample(
    "a.c a.cpp",
    r"""#include <openssl/ssl.h>
  #  include /* c */ "a.h" // #include <no.h>
/*
#include <no.h>
*/
// continued \
#include <no.h>
#if 0
#if X
#else
#include <no.h>
#endif
#else
#include_next<b.h>
#endif
#include MACRO
int n = 1'000; char *s = R"x(
#include <no.h>
)x", c = '"';
export import app.web;
import <vector>;
""",
    """
    1 #include <openssl/ssl.h>
    2 #include "a.h"
    14 #include <b.h>
    20 import app.web
    21 import <vector>
    """,
)
sample(
    "a.rb",
    """require 'net/http' # require 'no'
require_relative("../web/app")
=begin
require 'no'
=end
TEXT = <<~END
  require 'no'
END
def f
  Kernel.require "inner"
  autoload :Name, "lazy"
  load File.expand_path("../tasks.rake", __FILE__)
  require File.join(__dir__, "a", "b")
  require "#{__dir__}/c"
  YAML.load "no"; require "no#{x}"; require name; puts %q(require 'no'); params.require("no")
end
__END__
require 'no'
""",
    """
    1 require "net/http"
    2 require_relative "../web/app"
    10 require "inner"
    11 autoload "lazy"
    12 load "./tasks.rake"
    13 require "./a/b"
    14 require "./c"
    """,
)
sample(
    "a.php",
    r"""We use No\A; here <?php
namespace App\Core;
use App\Http\Kernel as K, \Psr\Log;
use App\Db\{Row, function open, /* No, */ Sub\Item as I,};
USE function Lib\f;
# use No\A;
require_once __DIR__ . '/a.php'; include(dirname(__DIR__, 2) . "/b.php"); require $no;
class A { use No; function f() {
    $g = function () use ($no) { return new \Ext\Thing('use No\A; \No\B'); };
    $this->require('no'); echo <<<END
    use No\A;
    END;
} }
""",
    r"""
    3 use App\Http\Kernel
    3 use Psr\Log
    4 use App\Db\Row
    4 use function App\Db\open
    4 use App\Db\Sub\Item
    5 use function Lib\f
    7 require "./a.php"
    7 include "../../b.php"
    9 \Ext\Thing
    """,
)
sample(
    "a.sh bin/tool",
    """#!/bin/sh
source ./a.sh # source no.sh
f() { [ -f x ] && . "${DIR}/b.sh"; }
builtin source "$(dirname "$0")/c.sh"
echo source no.sh "; source no.sh"; find . -name no; source <(no)
cat <<END
source no.sh
END
""",
    """
    2 source ./a.sh
    3 source $DIR/b.sh
    4 source $(dirname $0)/c.sh
    """,
)
sample(
    "a.swift",
    r'''import Foundation // import no
@testable import App; import struct Net.Client
/* /* */ import no */
let s = """
import no
"""
#if os(iOS)
  public import UIKit
#endif
f(import: no)
''',
    """
    1 import Foundation
    2 import App
    2 import Net.Client
    8 import UIKit
    """,
)
sample(
    "a.scala",
    r'''package app.core
import java.sql.Date, scala.util._ // import no
import a.{B, C => D, no => _}
val s = """
import no.X"""
def f = { import b.given; import c.E as F }
export d.G
import e.@@
''',
    """
    2 import java.sql.Date
    2 import scala.util.*
    3 import a.B
    3 import a.C
    6 import b.*
    6 import c.E
    7 export d.G
    8 import e.@@
    """,
)
sample(
    "a.dart",
    r"""import 'dart:io' as io; // import 'no';
import "a.dart" if (dart.library.js) 'b.dart';
export 'package:c/c.dart' show C;
part 'a.g.dart';
part of 'no.dart';
final s = "import 'no';";
""",
    """
    1 import 'dart:io'
    2 import 'a.dart'
    2 import 'b.dart'
    3 export 'package:c/c.dart'
    4 part 'a.g.dart'
    """,
)
sample(
    "a.lua",
    """local a = require("a.b") -- require("no")
require 'c'.setup()
local ok = pcall(require, "d")
--[==[ require "no" ]==]
s = [[require "no"]], require("no." .. name), loader.require("no")
dofile("e.lua")
""",
    """
    1 require("a.b")
    2 require("c")
    3 require("d")
    6 dofile("e.lua")
    """,
)
sample(
    "a.ex",
    r'''defmodule App.Core do
  @moduledoc """
  import No
  """
  use GenServer # alias No
  alias App.{Repo, Web.View}
  alias __MODULE__.Part, as: P
  def f, do: {Repo.all(), P.Inner.g(), :ets.new(), "#{Jason.encode(1)} No", ~w(No)}
end
''',
    """
    5 use GenServer
    6 alias App.Repo
    6 alias App.Web.View
    7 alias App.Core.Part
    8 App.Core.Part.Inner
    8 :ets
    8 Jason
    """,
)
sample(
    "a.tf",
    """module "a" {
  tags = { source = "no" }
  source = "../a" # source = "no"
}
module b { source = "acme/vpc/aws" }
resource "x" "y" { source = "no" }
terraform { required_providers { aws = { source = "no" } } }
""",
    """
    3 source = "../a"
    5 source = "acme/vpc/aws"
    """,
)
sample(
    "a.css",
    """@import "a.css" screen; /* @import "no"; */
@import url(../b.css);
@IMPORT url('c');
a { content: "@import 'no'" }
""",
    """
    1 @import "a.css"
    2 @import "../b.css"
    3 @import "c"
    """,
)
sample(
    "a.vue a.svelte",
    """<!-- <script>import 'no'</script> -->
<script lang="ts">
import A from './A.vue'
const b = () => import('b')
</script>
<p>import 'no'</p>
<script type="application/ld+json">import 'no'</script>
""",
    """
    3 import "./A.vue"
    4 import("b")
    """,
)
