import pytest

from kgcluster.errors import InputError

CLEAN = "id,name,height,zip\n1,Anä,1.5,00601\n2,Bo,1200.25,97201\n3,Cy,,75001\n4,Di,2,75001\n"
BODY = CLEAN.split("\n", 1)[1]


def values(found, name):
    return {fact[1:] for fact in found if fact[0] == name}


def column(facts, cells, **options):
    text = "id\tv\n" + "".join(f"{number}\t{cell}\n" for number, cell in enumerate(cells))
    return [value for _, value in sorted(values(facts("t.tsv", text, **options), "v"), key=repr)]


def test_a_row_is_an_entity_and_codes_keep_their_zeros(facts):
    found = facts("t.csv", CLEAN, class_name="Person")
    assert values(found, "Person") == {(f"Person/{number}",) for number in "1234"}
    assert values(found, "height") == {("Person/1", 1.5), ("Person/2", 1200.25), ("Person/4", 2)}
    assert values(found, "zip") >= {("Person/1", "00601"), ("Person/2", "97201")}


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", ";").replace(".", ","),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("\n", "\n,,,\n\n"),
        "Our people\nExported today\n\n" + CLEAN,
        "Our people,,,\n,,,\n" + CLEAN,
        "Who,,Details,\n" + CLEAN,
        "# a comment\n" + CLEAN,
        CLEAN.replace("zip\n", "zip\n,,cm,\n"),
        CLEAN + "Total,,1203.75,\n",
        CLEAN + "\nSource: the census\n",
        CLEAN + CLEAN,
        CLEAN.replace("1200.25", '"1,200.25"'),
        CLEAN.replace("1200.25", "1\u00a0200.25"),
        CLEAN.replace("00601", '="00601"'),
        CLEAN.replace(",,", ",NA,"),
        CLEAN.replace(",,", ",?,"),
        CLEAN.replace(",,", ",-,"),
        CLEAN.replace(",,", ",#DIV/0!,"),
        CLEAN.replace("ä", "a\u0308"),
        "id,name,height,zip\n" + "".join(f"{r[0]}.0{r[1:]}\n" for r in BODY.splitlines()),
    ],
)
def test_a_table_as_people_save_it_reads_like_the_clean_one(facts, saved):
    assert facts("t.csv", saved.encode()) == facts("t.csv", CLEAN)


@pytest.mark.parametrize(
    ("saved", "message", "options"),
    [
        (CLEAN.encode("latin-1"), "not UTF-8.*--encoding", {"encoding": "latin-1"}),
        (CLEAN.encode("utf-16"), "not UTF-8.*--encoding", {"encoding": "utf-16"}),
        (
            CLEAN + "5,Ed,1,2,3\n",
            r"t.csv:6: this row has 5 cells, not 4.*--delimiter",
            {"skip_bad": True},
        ),
        (CLEAN + "5,Ed\n", r"t.csv:6: this row has 2 cells", {"skip_bad": True}),
        (CLEAN + ",Ed,1,2\n", r"t.csv:6: this row has no id", {"skip_bad": True}),
        (CLEAN + "4,Di,,75001\n", r"t.csv:6: the id 4 is also on line 5", {"merge_rows": True}),
        (
            CLEAN.replace("zip", "name"),
            "columns 2 and 4 are both called name",
            {"columns": ["id", "name", "height", "zip"]},
        ),
    ],
)
def test_a_doubtful_table_names_the_cause_and_the_option_settles_it(facts, saved, message, options):
    with pytest.raises(InputError, match=message):
        facts("t.csv", saved)
    assert facts("t.csv", saved, **options) == facts("t.csv", CLEAN)


@pytest.mark.parametrize("row", ['2,Bo,1,"97201\n3,Cy,2,3\n', '2,Bo,1,"97201\n3,"Cy",2,3\n'])
def test_a_quote_that_never_closes_swallows_no_rows(facts, row):
    with pytest.raises(InputError, match=r"t.csv:3: "):
        facts("t.csv", "id,name,height,zip\n1,Al,1,2\n" + row)


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (["1,234", "5"], {"decimal": ","}, [1.234, 5]),
        (["1,234", "5"], {"decimal": "."}, [1234, 5]),
        (["1.234", "0,5"], {}, [1234, 0.5]),
        (["$5", "($1,200.50)"], {}, [5, -1200.5]),
        (["5%", "-inf%"], {}, [5, float("-inf")]),
        (["$5", "€5"], {}, ["$5", "€5"]),
        (["420.40", "420.4"], {"types": {"v": "text"}}, ["420.40", "420.4"]),
        (["007", "8"], {"types": {"v": "number"}}, [7, 8]),
        (["1234567890123456789012", "8"], {}, ["1234567890123456789012", "8"]),
        (["TRUE", "false"], {}, [True, False]),
        (["NA", "EU", "?"], {}, ["EU"]),
        (["NA", "EU", "?"], {"missing": ["?"]}, ["NA", "EU"]),
        (["none", "-", "some"], {}, ["none", "-", "some"]),
        (["13/02/2024", "01/02/2024"], {}, ["2024-02-13", "2024-02-01"]),
        (["01/02/2024"], {"dates": "mdy"}, ["2024-01-02"]),
        (["3 Feb 2024", "2024-02-04 00:00:00"], {}, ["2024-02-03", "2024-02-04"]),
        (["2024-02-04 1:30 PM"], {}, ["2024-02-04T13:30:00"]),
        (["a;b", "b", "a; c"], {}, ["a", "b", "b", "a", "c"]),
        (["a,b", "b,a,c", "c"], {}, ["a", "b", "a", "b", "c", "c"]),
        (["a/b", "c"], {"split": {"v": "/"}}, ["a", "b", "c"]),
        (["Li, Al", "Li, Bo", "Wu, Al", "Wu, Bo"], {}, ["Li, Al", "Li, Bo", "Wu, Al", "Wu, Bo"]),
    ],
)
def test_the_whole_column_decides_what_a_cell_means(facts, cells, options, expected):
    assert column(facts, cells, **options) == expected


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["5", "1,234"], r"t.tsv:3: '1,234' in the column v could .* --decimal"),
        (["01/02/2024"], r"t.tsv:2: '01/02/2024' in the column v could .* --dates"),
        (["2023-02-30"], "is no date"),
        (["1.5", "2.5", "3,5"], r"t.tsv:4: '3,5'"),
    ],
)
def test_an_ambiguous_cell_is_never_guessed(facts, cells, message):
    with pytest.raises(InputError, match=message):
        column(facts, cells)


def test_a_stray_word_among_numbers_is_pointed_out(read):
    notes = read("t.csv", "id,v\n1,5\n2,6\n3,7\n4,about 8\n").notes
    assert any("t.csv:5: 'about 8'" in note for note in notes)


def test_an_option_for_a_column_that_no_table_has_is_refused(read):
    with pytest.raises(InputError, match="Did you mean height"):
        read("t.csv", CLEAN, types={"heigth": "text"})
    with pytest.raises(InputError, match="Did you mean name"):
        read("t.csv", CLEAN, id_column="nme")


def test_a_first_row_like_the_rest_is_data(read):
    statements = read("t.data", "yes,red,1.\nno,red,2.\nyes,blue,2.\n")
    assert statements.column_names == ["column1", "column2", "column3"]
    assert len(statements.declared.ids) == 3
    assert read("t.csv", "land,2019,2020\nx,5,6\ny,7,8\n").column_names == ["land", "2019", "2020"]


def test_row_names_and_orange_headers(facts):
    expected = {("t", "t/ant"), ("t", "t/cow"), ("legs", "t/ant", 6), ("legs", "t/cow", 4)}
    assert facts("t.csv", ",legs\nant,6\ncow,4\n") == expected
    assert facts("t.tab", "name\tlegs\nstring\td\nmeta\tclass\nant\t6\ncow\t4\n") == expected


def test_equal_rows_without_ids_stay_apart_and_so_do_two_such_files(read):
    first = read("a/t.csv", "size,hue\nbig,red\nbig,red\nsmall,red\n").declared
    second = read("b/t.csv", "size,hue\nbig,blue\nbig,red\n").declared
    assert list(first.keys.values()) == ["1", "2", "3"]
    assert set(first.ids).isdisjoint(second.ids)


def test_a_column_refers_to_the_table_whose_id_column_it_is_named_after(read, facts):
    kinds = read("categories.csv", "categoryID,title\n1,Tea\n2,Jam\n")
    products = "productID,categoryID,stock\n1,2,1\n2,1,2\n3,9,1\n"
    found = facts("products.csv", products, beside=(kinds,))
    assert values(found, "categoryID") == {
        ("products/1", "categories/2"),
        ("products/2", "categories/1"),
        ("products/3", "categories/9"),
    }
    assert ("stock", "products/1", 1) in found


def test_other_references_are_told_by_their_cells_or_by_an_option(read, facts):
    staff = "id,boss,topic\n1,,A:1\n2,1,A:1;A:2\n3,1,A:2\n"
    terms = read("a.obo", "[Term]\nid: A:1\n[Term]\nid: A:3\nalt_id: A:2\n")
    found = facts("staff.csv", staff, beside=(terms,), references={"boss": "staff"})
    assert values(found, "boss") == {("staff/2", "staff/1"), ("staff/3", "staff/1")}
    assert values(found, "topic") >= {("staff/2", "A:1"), ("staff/2", "A:3")}


def test_a_table_keyed_by_the_ids_of_another_adds_to_its_rows(read, facts):
    products = read("products.csv", "productID,title\n1,Tea\n2,Jam\n")
    assert ("kg", "products/2", 5) in facts("stock.csv", "productID,kg\n2,5\n", beside=(products,))


def test_rows_can_describe_the_entities_of_an_ontology(read, facts):
    cats = read("a.ttl", "<http://e.org/tom> a <http://e.org/Cat> .")
    found = facts("t.csv", "id,age\ntom,3\n", beside=(cats,), references={"id": "Cat"})
    assert ("age", "tom", 3) in found


def test_an_edge_list_keeps_its_attributes_and_two_kinds_of_id_apart(read, facts):
    films = read("movies.csv", "movieId,title\n1,Up\n2,It\n")
    found = facts("rated.csv", "userId,movieId,stars\n1,1,4.5\n1,2,\n", beside=(films,))
    assert found == {
        ("user", "user/1"),
        ("rated", "user/1", "movies/1", 4.5),
        ("rated", "user/1", "movies/2"),
    }


@pytest.mark.parametrize(
    ("name", "text", "options"),
    [
        ("e.csv", "source,target\na1,b1\nb1,c1\n", {}),
        ("e.csv", "Target,Source\nb1,a1\nc1,b1\n", {}),
        ("e.csv", "gene1,gene2\na1,b1\nb1,c1\n", {}),
        ("e.txt", "# a network\na1 b1\nb1 c1\n", {}),
        (
            "x.csv",
            "kid,mum\nb1,a1\nc1,b1\n",
            {"from_column": "mum", "to_column": "1", "relation": "e"},
        ),
    ],
)
def test_edge_lists(facts, name, text, options):
    assert facts(name, text, **options) == {("e", "a1", "b1"), ("e", "b1", "c1")}


def test_numbered_columns_of_categories_are_not_an_edge_list(read):
    rows = "".join(f"{'ab'[n % 2]},{'ab'[n // 2 % 2]}\n" for n in range(40))
    assert read("t.csv", "c1,c2\n" + rows).format == "table"


def test_an_undirected_network_links_both_ways(facts):
    found = facts("e.csv", "from,to\na,b\n", undirected=True, class_name="N")
    assert found == {("e", "a", "b"), ("e", "b", "a"), ("N", "a"), ("N", "b")}


@pytest.mark.parametrize("above", ["", "head\trelation\ttail\n", "Our small graph\t\t\n"])
def test_triple_files(facts, above):
    found = facts("t.txt", above + "al\tlikes\tbo\nbo\tlikes\tal\nal\tage\t30\n")
    assert found == {("likes", "al", "bo"), ("likes", "bo", "al"), ("age", "al", 30)}


def test_a_group_on_each_line(facts):
    found = facts("sets.txt", "g1 g2\ng2 g3 g4\ng1 g3 g4 g5\n")
    assert (len(values(found, "sets")), len(values(found, "in_sets"))) == (3, 9)
