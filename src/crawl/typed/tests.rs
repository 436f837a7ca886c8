use std::io::Write;

use super::entities::with_tabs;
use super::table::{names, phrases};
use super::*;

fn read(bytes: &[u8]) -> Result<String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    read_text(file.path())
}

#[test]
fn a_byte_order_mark_names_the_encoding() {
    let text = "\u{feff}Zürich\r\n";
    let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in [text.as_bytes(), &little, &big] {
        assert_eq!(read(bytes).unwrap(), "Zürich\r\n");
    }
}

#[test]
fn another_encoding_is_refused_by_line() {
    for bytes in [&b"Paris\r\n\r\nZ\xfcrich\r\n"[..], b"Paris\r\rR\0o\0m\0e\0"] {
        let message = read(bytes).unwrap_err().to_string();
        assert!(message.contains("line 3: this is not UTF-8"), "{message}");
    }
}

#[test]
fn a_plain_list_keeps_its_punctuation() {
    let list = [
        "Paris, Texas",
        "\"Weird Al\" Yankovic",
        "\"Open",
        "10,000",
        "Room 1,408",
        "'s-Hertogenbosch",
        "a; b",
        "2,4,6-trichlorophenol",
        "a word, phrase, or sign",
        "Apollo  13",
        "Total",
        "Save 1,234.50",
    ];
    assert_eq!(names(&list.join("\n")).unwrap(), list);
}

#[test]
fn results_give_their_names_however_they_were_cut_or_saved() {
    for text in [
        "instance\tprobability\nParis, Texas\t0.9\n'-30-\t0.8\n\"A \"\"B\"\"\"\t0.7\n",
        "Paris, Texas\t0.9\ta word, phrase, or sign\n'-30-\t0.8\t3\n\t0.7\t1\nA \"B\"\n",
        "Paris, Texas\t0.9\ninstance\tprobability\n'-30-\t0.8\nA \"B\"\n",
        "instance\nParis, Texas\n'-30-\n\"A \"\"B\"\"\"\n",
        "\"Paris, Texas\"\n-30-\n\"A \"\"B\"\"\"\n",
        "pattern\tinstance\tdocuments\nin <X>\tParis, Texas\t1\nin <X>\t'-30-\t1\nin <X>\tA \"B\"\t1",
        "Instance,Probability\r\n\"Paris, Texas\",0.9\r\n,\r\n'-30-,1\r\n\"A \"\"B\"\"\",0.7\r\n",
        "Paris, Texas\n'-30-,1,5,\"x, y\"\n\"A \"\"B\"\"\",0.7,5,z\n",
        "sep=;\nParis, Texas;0,9;4\n'-30-;1;4\n;;\n\"A \"\"B\"\"\";0,7;4\n",
        "\"Paris, Texas\",,\n'-30-,,\n,,\n\"A \"\"B\"\"\",,\n",
    ] {
        assert_eq!(names(text).unwrap(), ["Paris, Texas", "-30-", "A \"B\""], "{text}");
    }
}

#[test]
fn a_compressed_or_fenced_file_gives_its_text() {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    gzip.write_all(b"\nRome\n").unwrap();
    let gzip = gzip.finish().unwrap();
    for bytes in [&gzip[..], &zstd::encode_all(&b"\nRome\n"[..], 1).unwrap(), b"```text\nRome\n```\n"] {
        assert_eq!(read(bytes).unwrap(), "\nRome\n");
    }
    assert!(read(&gzip[..gzip.len() - 4]).is_err());
}

#[test]
fn rows_that_a_command_printed_give_their_names() {
    for text in [
        "city\tNew York\t0.9931\t10\t<X> is a city\ncity\t1984\t0.9927\t11\t\n",
        "city,New York,0.993,10,<X> is a city\ncity,1984,1,11,cities such as <X>\n",
        "city\tNew York\tn/a\t10\tin <X>\ncity\t1984\t\t11\tin <X>\n",
        "city;New York;0,9931;10\ncity;1984;1,0000;11\n",
        "city   New York     0.9931     10  <X> is a city\ncity   1984         0.9927      9  in <X>\n",
        "class  instance  probability\ncity   New York       0.9931\ncity   1984           0.9927\n",
        "New York\t0.9931\t1\tin <X>\tin New York\turl\tfound\tNY|NYC\ncity\t1984\t0.9927\t11\tin <X>\n",
        "class\tinstance\tprobability\ncity\tNew York\t0.9\n1984\t0.9927\t1\tin <X>\tin 1984\turl\tfound\t\n",
        "in <X>\tNew York\t3\t3\ninstance\tdocuments\n1984\t1\n",
    ] {
        assert_eq!(names(text).unwrap(), ["New York", "1984"], "{text}");
    }
}

#[test]
fn a_header_is_no_name() {
    for text in [
        "name,pop\nParis,2100000\nRome,2800000",
        "Name\nParis\nRome",
        "name, pop\nParis, 5\nRome, 7",
        "name,2020,2021\nParis,5,6\nRome,7,8",
        ",Country,Name\n0,France,Paris\n1,Italy,Rome",
        "City;Population (2020)\nParis;2.100.000\nRome;2.800.000",
        "rank\tcity\tpop\n1\tParis\t5\n2\tRome\t7",
        "city,country\nParis,France\nRome,Italy",
        "city, population\nParis, 5\nRome, 7",
        "Paris,France,5\nRome,Italy,7",
        "Paris\tn/a\nRome\t7",
    ] {
        assert_eq!(names(text).unwrap(), ["Paris", "Rome"], "{text}");
    }
}

#[test]
fn titles_comments_and_numbering_are_no_names() {
    for text in [
        "Cities:\nParis\nRome",
        "My cities:,\nParis,5\nRome,7",
        "# France\nParis\n\n## Italy\nRome",
        "Cities:\n1. Paris\n2. Rome",
        "1) Paris\n2) Rome",
        "Paris, 0.9, 5\nRome, 0.8, 7",
    ] {
        assert_eq!(names(text).unwrap(), ["Paris", "Rome"], "{text}");
    }
    let list = ["1. FC Köln", "1. FC Nürnberg", "#MeToo"];
    assert_eq!(names(&list.join("\n")).unwrap(), list);
}

#[test]
fn a_result_may_list_total() {
    assert_eq!(names("Shell\t0.9\t5\tin <X>\nTotal\t0.9\t5\tin <X>").unwrap(), ["Shell", "Total"]);
    assert_eq!(names("instance\tdocuments\toccurrences\nnet\t9\t9\ntotal\t5\t7").unwrap(), ["net", "total"]);
}

#[test]
fn what_may_not_be_a_name_is_refused_by_line() {
    for (text, line, cause) in [
        ("\nMy cities\ninstance,probability\nParis,0.9", 2, "above the header"),
        ("My cities\ncity,pop\nParis,5", 1, "above the header"),
        ("My cities\nParis,5\nRome,7", 1, "a title"),
        ("Largest Cities;;\n;;\nParis;France;5\nRome;Italy;7", 1, "a title"),
        ("Europe:\nParis\nAsia:\nTokyo", 3, "a heading"),
        ("[\"Paris\", \"Rome\"]", 1, "JSON"),
        ("[\n  \"Paris\"\n]", 1, "JSON"),
        ("city,pop\n\"two\nlines\",5\nRome,7", 2, "quoted cell"),
        ("Paris,0.9,\"never closed\nRome,0.8", 1, "quoted cell"),
        ("name,pop\n\"two\nlines\",5", 2, "quoted cell"),
        ("cities such as <X>", 1, "a pattern"),
        ("city\tcities such as <X>\tgeneric", 1, "a pattern"),
        ("Paris\nRome\nTotal,5", 3, "totals"),
        ("name\tpop\tarea\nParis\t2\t1\nRome\t3\t1\nSum:\t5\t2", 4, "totals"),
        ("city\tParis\ncity\tRome", 1, "which column"),
        ("1\tParis\n2\tRome", 1, "which column"),
        ("{\"instance\":\"Paris\",\"probability\":0.9}", 1, "JSON"),
    ] {
        let fault = names(text).unwrap_err();
        assert!(fault.0 == line && fault.1.contains(cause), "{text}: {fault:?}");
    }
}

#[test]
fn a_table_of_phrases_gives_its_column() {
    for (text, title) in [
        ("phrase,documents,occurrences\ncities such as,37,37\n\"Apollo, 13\",1,2\n", None),
        ("cities such as,37,37\r\n\"Apollo, 13\",1,2\r\n", None),
        ("cities such as, 37, 37\r\n\r\n\"Apollo, 13\", 1, 2\r\n", None),
        ("cities such as; 37; 37\nApollo, 13; 1; 2\n", None),
        ("cities such as;37;37\nApollo, 13;1;2\n", None),
        ("cities such as\t37\t37\nApollo, 13\t1\t2\n", None),
        ("query,hits\ncities such as,37\n\"Apollo, 13\",1\n", None),
        ("Documents\tPhrase\n37\tcities such as\n1\tApollo, 13\n", None),
        ("answer,question\n\"a\n\nb\",cities such as\nc,\"Apollo, 13\"\n", Some("question")),
        ("question\ncities such as\n\"Apollo, 13\"\n", Some("question")),
    ] {
        assert_eq!(phrases(text, title).unwrap().unwrap().texts, ["cities such as", "Apollo, 13"], "{text}");
    }
    let column = phrases("id\tphrase\tdocuments\nq1\t\"one\ntwo\"\t3\n", None).unwrap().unwrap();
    assert_eq!((column.texts, column.ids), (vec!["one\ntwo".into()], Some(vec!["q1".into()])));
    assert_eq!(phrases("q1,cities such as,37,37", None).err().unwrap().0, 1);
    assert_eq!(phrases("a,1,1\nb,2,2\nExported today", None).err().unwrap().0, 3);
}

#[test]
fn a_list_of_phrases_is_no_table() {
    for text in [
        "1,000,000\n3,5",
        "costs 1,234.50",
        "July 4, 1776\nMarch, 2020",
        "steps 1, 2, 3",
        "phrase\nname",
        "well,\nyes,",
        "a,1\nb",
        "one\ntext, image\nsound, video",
        "",
    ] {
        assert!(phrases(text, None).unwrap().is_none(), "{text}");
    }
}

#[test]
fn a_gold_list_is_the_same_whatever_stands_before_its_aliases() {
    let expected = "Mumbai\tBombay\nParis, Texas\tParis TX\n10,000 Lakes\n";
    for list in [
        "Mumbai,Bombay\r\n\"Paris, Texas\",Paris TX\r\n\"10,000 Lakes\"",
        &expected.trim().replace('\t', ","),
        &expected.trim().replace('\t', ";"),
        &expected.trim().replace('\t', "|"),
        expected,
    ] {
        assert_eq!(with_tabs(list.into()).unwrap(), expected, "{list}");
    }
    let films = "Alien\nGirl, Interrupted\nJaws\n";
    assert_eq!(with_tabs(films.into()).unwrap(), films);
    assert_eq!(with_tabs("Rome\nMumbai, Bombay\nKyiv, Kiev".into()).unwrap_err().0, 2);
}
