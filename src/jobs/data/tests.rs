//! The whole job, on small sources that a server of our own holds on the loopback interface.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use flate2::write::GzEncoder;

use super::*;
use crate::Silent;
use crate::classes::Class;

const GRIT: &str = r#"{"30002": {"doctext": "", "pred_extracts":
    {"PerpInd": [["a"], ["b"]], "PerpOrg": [], "Target": [], "Victim": [["c"]], "Weapon": []}}}"#;

const LISTS: &str = "
    [[lists]]
    file = 'lists/sea.tsv'
    from = [{ files = ['seas'] }]
    [[lists]]
    file = 'classes/lake.tsv'
    class = ['lake/loch', 'most']
    from = [{ files = ['lakes'], format = 'tsv' }]";

fn archive() -> Vec<u8> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Default::default()));
    for path in ["muc34/TASK/CORPORA/dev/key-1", "muc34/TASK/CORPORA/dev/._key-1", "muc34/README"] {
        let mut header = tar::Header::new_gnu();
        header.set_size(3);
        archive.append_data(&mut header, path, &b"key"[..]).unwrap();
    }
    archive.into_inner().unwrap().finish().unwrap()
}

struct Setting {
    catalogue: Catalogue,
    options: DataOptions,
    /// What the server has, by name.
    served: Arc<Mutex<BTreeMap<&'static str, Vec<u8>>>>,
    _scratch: tempfile::TempDir,
}

impl Setting {
    fn new() -> Self {
        let files = BTreeMap::from([
            ("seas", br#"["Red Sea"]"#.to_vec()),
            ("lakes", b"Lake Erie\tErie\n".to_vec()),
            ("muc", archive()),
            ("grit", GRIT.into()),
            ("du-cardie", b"{}".to_vec()),
        ]);
        let mut text =
            "[[repositories]]\nname = 'o/r'\ncommit = 'c'\ncredit = 'Us'\nterms = 'CC0'\n".to_owned();
        for (name, content) in &files {
            let (bytes, sha256) = (content.len(), crawl::sha256(content));
            text += &format!("files.{name} = {{ path = '{name}', bytes = {bytes}, sha256 = '{sha256}' }}\n");
        }
        let (listener, served) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(Mutex::new(files)));
        let (source_url, files) = (format!("http://{}/", listener.local_addr().unwrap()), served.clone());
        std::thread::spawn(move || {
            for mut stream in listener.incoming().map(Result::unwrap) {
                let lines = BufReader::new(&stream).lines().map(Result::unwrap);
                let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                let name = head[0].split(' ').nth(1).unwrap().strip_prefix("/o/r/c/").unwrap();
                let found = files.lock().unwrap().get(name).cloned();
                let (status, body) = found.map_or((404, Vec::new()), |body| (200, body));
                let head = format!(
                    "HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {}\r\n\r\n",
                    body.len()
                );
                stream.write_all(&[head.as_bytes(), &body].concat()).unwrap();
            }
        });
        let scratch = tempfile::tempdir().unwrap();
        let options = DataOptions { datasets: Vec::new(), folder: scratch.path().join("data"), source_url };
        Self { catalogue: Catalogue::parse(&(text + LISTS)).unwrap(), options, served, _scratch: scratch }
    }

    fn fetch(&self) -> Result<usize, String> {
        self.catalogue
            .fetch(&self.options, &Silent)
            .map(|paths| paths.len())
            .map_err(|error| error.to_string())
    }

    fn read(&self, path: &str) -> Option<String> {
        fs::read_to_string(self.options.folder.join(path)).ok()
    }
}

#[test]
fn the_data_is_laid_out_and_a_second_run_needs_no_server() {
    let setting = Setting::new();
    assert_eq!(setting.fetch(), Ok(9));
    setting.served.lock().unwrap().clear();
    fs::remove_dir_all(setting.options.folder.join("muc4")).unwrap();
    assert_eq!(setting.fetch(), Ok(9));
    for (path, content) in [
        ("lists/sea.tsv", "Red Sea\n"),
        ("classes/lake.tsv", "Lake Erie\tErie\n"),
        ("classes/classes.tsv", "file\tlabels\tcomplete\nlake.tsv\tlake/loch\tmost\n"),
        ("muc4/raw/dev/key-1", "key"),
        ("muc4/du_cardie_2020/pred.json", "{}"),
    ] {
        assert_eq!(setting.read(path).unwrap(), content);
    }
    let grit: serde_json::Value =
        serde_json::from_str(&setting.read("muc4/grit_2021_pred.json").unwrap()).unwrap();
    assert_eq!(grit["TST3-MUC4-0002"]["perp_individual_id"], serde_json::json!(["a", "b"]));
    assert!(setting.read("lists/SOURCES.tsv").unwrap().contains("\nUs\tCC0\to/r\tc\tseas\t"));
}

#[test]
fn a_changed_source_is_refused_and_the_other_datasets_are_still_laid_out() {
    let setting = Setting::new();
    let right = setting.served.lock().unwrap().insert("seas", br#"["Bed Sea"]"#.to_vec()).unwrap();
    let error = setting.fetch().unwrap_err();
    assert!(
        error.contains("/seas: it is not the pinned file") && error.contains("Not laid out: lists."),
        "{error}"
    );
    assert!(setting.read("lists/sea.tsv").is_none() && setting.read("classes/lake.tsv").is_some());

    // A kept download that is damaged is downloaded again.
    fs::write(setting.options.folder.join(".suchas").join(crawl::sha256(&right)), r#"["Bed Sea"]"#).unwrap();
    setting.served.lock().unwrap().insert("seas", right);
    assert_eq!((setting.fetch(), setting.read("lists/sea.tsv").unwrap()), (Ok(9), "Red Sea\n".to_owned()));
}

#[test]
fn an_edited_list_is_never_replaced() {
    let mut setting = Setting::new();
    setting.options.datasets = vec![Dataset::Lists];
    assert_eq!(setting.fetch(), Ok(2));
    fs::write(setting.options.folder.join("lists/sea.tsv"), "mine").unwrap();
    assert!(setting.fetch().unwrap_err().contains("sea.tsv would be overwritten"));
    assert_eq!(setting.read("lists/sea.tsv").unwrap(), "mine");
}

#[test]
fn the_catalogue_pins_every_source_that_it_uses_and_no_other() {
    let catalogue = Catalogue::parse(CATALOGUE).unwrap();
    let used: BTreeSet<&str> =
        Dataset::ALL.into_iter().flat_map(|dataset| catalogue.sources_of(dataset)).collect();
    let mut pinned = catalogue.files(|_| true);
    pinned.sort_by_key(|(name, ..)| *name);
    assert!(pinned.iter().map(|(name, ..)| name).eq(&used));
    assert!(pinned.iter().all(|(_, from, file)| from.commit.len() == 40 && file.pin().sha256.len() == 64));
    for list in &catalogue.lists {
        assert_eq!(list.class.is_some(), list.file.starts_with("classes/"), "{}", list.file);
        assert!(list.class.iter().all(|(labels, _)| labels.parse::<Class>().is_ok()), "{}", list.file);
    }
}
