"""Network files: other programs' dialects, our own output, and damage."""

import gzip
import io
import random
import re
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cnm_bn import datasets
from cnm_bn.bn.files import read_network
from cnm_bn.bn.network import BayesNet
from cnm_bn.data.variables import Variable

SHARED = [".bif", ".net", ".bifxml", ".xdsl"]
ENDINGS = [*SHARED, ".json"]


def read(text):
    return read_network(io.StringIO(text))


def saved(net, folder, ending):
    net.save(path := folder / f"saved{ending}")
    return path


def chain(variables, seed=0):
    """A network in which each node's parents are the next two, so that order matters."""
    rng, arcs, tables = np.random.default_rng(seed), [], {}
    for i, variable in enumerate(variables):
        parents = variables[i + 1 : i + 3][::-1]
        arcs += [(parent.name, variable.name) for parent in parents]
        shape = [len(parent.states) for parent in parents]
        tables[variable.name] = rng.dirichlet([0.2] * len(variable.states), shape)
    return BayesNet(variables, arcs, tables)


AWKWARD = chain(
    [
        Variable("età media", ("≤ 40", "40 to 60", "> 60"), cuts=(40.0, 60.0)),
        Variable("defaulted", (False, True)),
        Variable("table", ("default", "type", "a//b", "1e3")),
        Variable("Table", (-1, 0, 1.5)),
        Variable(7, ('say "hi"', "a;b{}", "<b>&", "100%", "two\nlines")),
        Variable("lymph_node", ("a b", "a_b", "a-b", " a b")),
        Variable("data", ("中", "文", "$x_1$")),
    ]
)


def in_pgmpy(path):
    from pgmpy import readwrite

    name = {".bif": "BIF", ".net": "NET", ".bifxml": "XMLBIF", ".xdsl": "XDSL"}[path.suffix]
    model = getattr(readwrite, f"{name}Reader")(str(path)).get_model()
    return {
        cpd.variable: ([*cpd.variables[1:], cpd.variable], np.moveaxis(cpd.values, 0, -1))
        for cpd in model.get_cpds()
    }


def in_pyagrum(path):
    import pyagrum

    model = pyagrum.loadBN(str(path))
    tables = {name: model.cpt(name) for name in model.names()}
    return {name: (list(t.names[::-1]), t.toarray()) for name, t in tables.items()}


def assert_same_tables(net, theirs, tolerance):
    """A peer's tables, each as (names of the axes, array), hold the network's probabilities."""
    assert set(theirs) == set(net.nodes)
    for node, parents, table in zip(net.nodes, net.parents, net.arrays):
        axes, array = theirs[node]
        array = array.transpose(
            [axes.index(net.nodes[p]) for p in parents] + [axes.index(node)]
        )
        array = array / array.sum(axis=-1, keepdims=True)
        np.testing.assert_allclose(table, array, atol=tolerance, err_msg=node)


def test_public_networks_agree_with_a_peer(public_data):
    paths = sorted((public_data / "networks").glob("*.bif"))
    assert len(paths) == 13
    for path in paths:
        peer = in_pgmpy if path.stem == "child" else in_pyagrum
        assert_same_tables(read_network(path), peer(path), 1e-6)


def test_every_public_format_agrees_with_a_peer_or_is_refused_by_name(public_data):
    refused = {"netica_asia.dnet": "Netica", "javabayes_asia_v02.xml": "XMLBIF before .*0.3"}
    for path in sorted((public_data / "formats").iterdir()):
        if path.name in refused:
            with pytest.raises(ValueError, match=refused[path.name]):
                read_network(path)
        elif path.suffix == ".xml":
            from pgmpy.readwrite import XMLBIFReader

            net, theirs = read_network(path), XMLBIFReader(str(path))
            for node, table in zip(net.nodes, net.arrays):
                np.testing.assert_allclose(table.ravel(), theirs.variable_CPD[node].T.ravel())
        elif path.name != "agrum_asia.bif":  # checked against published figures below
            peer = in_pgmpy if path.name.startswith("javabayes") else in_pyagrum
            assert_same_tables(read_network(path), peer(path), 1e-6)


@pytest.mark.parametrize(
    ("name", "lung", "xray", "dyspnoea"),
    [
        ("agrum_asia.bif", "lung_cancer", "positive_XraY", "dyspnoea"),
        ("javabayes_asia.bif", "Cancer", "XRay", "Dyspnea"),
        ("javabayes_asia_v03.xml", "Cancer", "XRay", "Dyspnea"),
        *((f"pyagrum331_asia{ending}", "lung", "xray", "dysp") for ending in SHARED),
    ],
)
def test_asia_gives_its_known_answers_in_every_dialect(public_data, name, lung, xray, dyspnoea):
    net = read_network(public_data / "formats" / name)
    evidence = {node: net.states[node][0] for node in (xray, dyspnoea)}
    assert net.query(dyspnoea).iloc[0] == pytest.approx(0.435971, abs=1e-6)
    assert net.query(lung, evidence).iloc[0] == pytest.approx(0.621253, abs=1e-6)


@pytest.mark.parametrize("name", ["asia", "child", "insurance", "alarm"])
def test_bundled_networks_are_the_published_ones(public_data, name):
    assert getattr(datasets, name)() == read_network(public_data / "networks" / f"{name}.bif")


@pytest.mark.parametrize("ending", ENDINGS)
def test_round_trips_are_exact(public_data, tmp_path, ending):
    for net in [AWKWARD, *map(read_network, sorted((public_data / "networks").iterdir()))]:
        back = read_network(saved(net, tmp_path, ending))
        assert back == net and repr(back.variables) == repr(net.variables)


PEER_FORMATS = [*product(SHARED, [in_pgmpy]), *product(SHARED[:3], [in_pyagrum])]


@pytest.mark.parametrize(("ending", "peer"), PEER_FORMATS)
def test_peers_read_what_we_write(tmp_path, ending, peer):
    assert_same_tables(datasets.asia(), peer(saved(datasets.asia(), tmp_path, ending)), 1e-7)
    for net in (datasets.child(), AWKWARD):
        path = saved(net, tmp_path, ending)
        # Without the notes we see the stand-ins, as the peers do.
        text = path.read_text(encoding="utf-8").replace("cnm_bn", "other")
        plain = read(text)
        assert all(map(np.array_equal, plain.arrays, net.arrays))
        assert_same_tables(plain, peer(path), 1e-7 if peer is in_pyagrum else 1e-15)


def test_pyagrum_reverses_the_parents_in_xdsl(tmp_path):
    import pyagrum

    net = chain([Variable(name, tuple("xyzw"[:n])) for name, n in zip("abc", (2, 3, 4))])
    theirs = pyagrum.loadBN(str(saved(net, tmp_path, ".bif")))
    pyagrum.saveBN(theirs, str(path := tmp_path / "theirs.xdsl"))
    assert_same_tables(read_network(path), in_pyagrum(tmp_path / "saved.bif"), 1e-5)
    # It opens our file, and takes the same numbers for the parents in reverse.
    axes, table = in_pyagrum(saved(net, tmp_path, ".xdsl"))["a"]
    assert axes == ["b", "c", "a"] and np.allclose(table.ravel(), net.arrays[0].ravel())


LABELS = (
    st.text(min_size=1, max_size=4).filter(str.strip)
    | st.sampled_from(["table", "node", "x", "X", "x_2", "1", "None"])
    | st.integers()
    | st.booleans()
    | st.floats(allow_nan=False)
)


@given(
    st.dictionaries(
        LABELS, st.lists(LABELS, min_size=1, max_size=3, unique=True), min_size=1, max_size=4
    )
)
def test_any_labels_survive_every_format(tmp_path_factory, states):
    net = chain([Variable(name, tuple(own)) for name, own in states.items()])
    for ending in ENDINGS:
        back = read_network(saved(net, tmp_path_factory.getbasetemp(), ending))
        assert back == net and repr(back.variables) == repr(net.variables)


def test_an_edit_made_elsewhere_beats_the_note(tmp_path):
    text = saved(AWKWARD, tmp_path, ".bif").read_text().replace("gt_60 }", "old }")
    assert read(text).variables[0] == Variable("età media", ("≤ 40", "40 to 60", "old"))


@pytest.mark.parametrize("ending", ENDINGS)
def test_encodings_line_ends_and_gzip(tmp_path, ending):
    net = chain([Variable("città", ("sì", "não")), Variable("b", ("x", "y"))])
    text = (
        saved(net, tmp_path, ending.upper()).read_text(encoding="utf-8").replace("\n", "\r\n")
    )
    for content in [
        *map(text.encode, ["cp1252", "utf-16", "utf-8-sig"]),
        gzip.compress(text.encode()),
    ]:
        assert read_network(io.BytesIO(content)) == net


BIF = """network n { }
variable a { type discrete [ 2 ] { very low, high }; }
variable b { type discrete [ 2 ] { y, n }; }
probability ( a ) { table 0.25, 0.75; }
probability ( b | a ) {
  (high) 0.1, 0.9;
  (very low) 0.8, 0.2;
}
"""


@pytest.mark.parametrize(
    "text",
    [
        BIF,
        BIF.replace("(high)", "default"),
        BIF.replace("very low", '"very low"'),
        BIF.replace("(high) 0.1, 0.9;", "table 0.5 1e-1 0.5 0.9;"),
        BIF.replace("(high)", '/* } */ property "a; // b" ; (high) // c\n'),
        "\n".join(BIF.splitlines()[3:] + BIF.splitlines()[:3]),
    ],
)
def test_bif_rows_are_placed_by_their_labels(text):
    assert read(text).arrays[1].tolist() == [[0.8, 0.2], [0.1, 0.9]]


HUGIN = 'node a {\n states = ("x" "y");\n}\npotential (a) {\n data = (1 3);\n}\n'
XDSL = '<smile><nodes><cpt id="a"><state id="x"/><probabilities>1</probabilities></cpt></nodes></smile>'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BIF.replace("0.9;", "0.9"), "Line 6: Expected a row that ends in ';'"),
        (BIF.replace("0.9;", "0.9x;"), "Line 6: Expected a probability, found '0.9x'"),
        (BIF.replace("0.1, 0.9", "0,1 0,9"), "Line 6: .* 4 numbers"),
        (BIF.replace("(high)", "(hi)"), "Line 6: 'hi' is not a state of 'a'"),
        (BIF.replace("(high)", "(very low)"), "Line 7: .* twice"),
        (BIF.replace("(high) 0.1, 0.9;", ""), r"no row for \(high\)"),
        (BIF.replace("0.9", "0.5"), "Line 5: .* sums to 0.6"),
        (BIF.replace("0.1, 0.9", "-0.1, 1.1"), "negative"),
        (BIF.replace("0.9", "nan"), "missing number"),
        (BIF.replace("[ 2 ] { y", "[ 3 ] { y"), "Line 3: .* 3 states and lists 2"),
        (BIF.replace("y, n", "y, y"), "Line 3: .* 'y' more than once"),
        (BIF.replace("b | a", "b | c"), "Line 5: 'c' is not a node"),
        (BIF.replace("variable b", "varaible b"), "Line 3: Expected"),
        (BIF.replace("( a ) { table", "( a | b ) { default"), "cycle"),
        (BIF.partition("probability ( b")[0], "no table for 'b'"),
        (HUGIN.replace('"y");', '"y")'), "Line 2: .* 'states'"),
        (HUGIN.replace("1 3", "1 3 5"), "Line 4: .* 3 numbers; it needs 2"),
        (HUGIN.replace("1 3", "0 0"), "sums to 0"),
        (HUGIN.replace("data", "other"), "no 'data'"),
        (HUGIN + "continuous node c { }", "Line 7: .*'continuous'"),
        (XDSL.replace("cpt", "noisymax"), "noisymax"),
        (XDSL.replace("</cpt>", "\n"), "Line 2: The XML is broken"),
        ('<!DOCTYPE smile [<!ENTITY e "x">]>' + XDSL.replace('"x"', '"&e;"'), "entities"),
        ('<BIF><NETWORK><VARIABLE TYPE="decision"/></NETWORK></BIF>', "decision"),
        ("<html/>", "<html>"),
        ("// a table\na,b\n1,2", "Line 2: Expected a network"),
        ("BAYES\n2\n", "UAI"),
    ],
    ids=lambda value: value if len(value) < 50 else "",
)
def test_faults_are_named(text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


def test_hugin_weights_and_classes():
    text = f"class c {{\n inputs = ();\n{HUGIN}}} % end\n".replace('"x"', r'"5% \"x\""')
    assert read(text).table("a").iloc[0].to_dict() == {'5% "x"': 0.25, "y": 0.75}


def test_an_unknown_ending_is_refused(tmp_path):
    with pytest.raises(ValueError, match="path must end in one of '.json', '.bif'"):
        datasets.asia().save(tmp_path / "asia.dne")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_damaged_file_gives_a_network_or_our_error(tmp_path, ending):
    net = chain([Variable("a b", (1, 2)), Variable("c", ("x", "y")), Variable("d", ("u", "v"))])
    text = re.sub(r'"checksum":\d+,', "", saved(net, tmp_path, ending).read_text())
    tokens, rng = re.findall(r"%\w\w|\w+|\s+|.", text), random.Random(ending)
    extras = ["", "", '"', "/*", "%", "-1", "1e999", "nan", "null", "[]", "{}", "table", "é"]
    outcomes = set()
    for _ in range(1500):
        damaged = tokens[: rng.choice([len(tokens)] * 9 + [rng.randrange(1, len(tokens))])]
        for _ in range(rng.randint(1, 3)):
            damaged[rng.randrange(len(damaged))] = rng.choice(rng.choice([extras, tokens]))
        try:
            back = read("".join(damaged))
            assert all(np.allclose(table.sum(axis=-1), 1) for table in back.arrays)
            outcomes.add("read")
        except ValueError as error:
            assert type(error) is ValueError and str(error)[-1] in ".?", "".join(damaged)
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}


@pytest.mark.parametrize(
    "piece", ["/* ", '"', '"\\', "(", "{", " ", "a ", "<a>", "[", "property "]
)
def test_long_repetition_does_not_hang(piece):
    # A reader that went back over its input would need hours for these.
    starts = [
        "",
        "network ",
        "variable a { ",
        "probability ( ",
        "node a { b = ",
        "<BIF>",
        '{"a":',
    ]
    for start in [*starts, BIF.partition("(high)")[0]]:
        with pytest.raises(ValueError):
            read(start + piece * 30_000)
