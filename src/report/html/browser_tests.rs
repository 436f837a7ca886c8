//! The page in headless Chromium, which is driven through its DevTools protocol on a pipe.

use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::net::TcpListener;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::tests::{hostile_texts, page_of};
use super::{Page, Table};
use crate::report::Cell::{Decimal, Empty, Integer, Text};
use crate::report::RowSink;

/// Chromium reads commands from descriptor 3 and answers on 4. As root it starts only without its sandbox.
const START: &str = r#"exec chromium --headless --remote-debugging-pipe --user-data-dir="$0" \
    --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update \
    --disable-sync --host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' \
    $([ "$(id -u)" = 0 ] && echo --no-sandbox) 3<&0 4>&1 >/dev/null 2>&1"#;

struct Browser {
    process: Child,
    answers: BufReader<ChildStdout>,
    session: Option<Value>,
    /// Exceptions, and what the page's policy refused.
    complaints: Vec<Value>,
    folder: TempDir,
}

impl Browser {
    fn open(html: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let mut shell = Command::new("sh");
        shell.args(["-c", START]).arg(folder.path()).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = shell.spawn().unwrap();
        let answers = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Self { process, answers, session: None, complaints: Vec::new(), folder };

        let target = browser.call("Target.createTarget", json!({"url": "about:blank"}))["targetId"].take();
        let mut attached =
            browser.call("Target.attachToTarget", json!({"targetId": target, "flatten": true}));
        browser.session = Some(attached["sessionId"].take());
        browser.call("Log.enable", json!({}));
        browser.call("Runtime.enable", json!({}));
        let file = browser.folder.path().join("report.html");
        std::fs::write(&file, html).unwrap();
        browser.call("Page.navigate", json!({"url": format!("file://{}", file.display())}));
        browser.evaluate("document.readyState == 'complete' || new Promise(done => onload = () => done())");
        browser
    }

    fn call(&mut self, method: &str, parameters: Value) -> Value {
        let mut command = json!({"id": 1, "method": method, "params": parameters});
        self.session.iter().for_each(|session| command["sessionId"] = session.clone());
        let _ = write!(self.process.stdin.as_ref().unwrap(), "{command}\0");
        for message in (&mut self.answers).split(0) {
            let mut message: Value = serde_json::from_slice(&message.unwrap()).unwrap();
            match message["method"].as_str() {
                Some("Log.entryAdded" | "Runtime.exceptionThrown") => self.complaints.push(message),
                Some(_) => {}
                None if message["error"].is_null() => return message["result"].take(),
                None => panic!("{method}: {message}"),
            }
        }
        panic!("chromium did not answer. Is it installed, and on PATH?")
    }

    fn evaluate(&mut self, expression: &str) -> Value {
        let parameters = json!({"expression": expression, "returnByValue": true, "awaitPromise": true});
        let mut answer = self.call("Runtime.evaluate", parameters);
        assert!(answer["exceptionDetails"].is_null(), "{expression}: {answer}");
        answer["result"]["value"].take()
    }

    fn texts(&mut self, selector: &str) -> Vec<String> {
        let all = format!("Array.from(document.querySelectorAll('{selector}'), node => node.textContent)");
        serde_json::from_value(self.evaluate(&all)).unwrap()
    }

    /// Presses keys, of which `\t` is Tab and `\r` is Enter.
    fn press(&mut self, keys: &str) {
        for key in keys.chars() {
            let code = u32::from(key.to_ascii_uppercase());
            let name = if key == '\t' { "Tab".to_owned() } else { key.to_string() };
            let event = json!({"type": "keyDown", "key": name, "text": key, "windowsVirtualKeyCode": code});
            self.call("Input.dispatchKeyEvent", event);
        }
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Waiting closes the pipe first, at which Chromium ends.
        let _ = self.process.wait();
    }
}

#[test]
#[ignore = "needs chromium"]
fn hostile_text_is_shown_as_text_and_fetches_nothing() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}/", server.local_addr().unwrap());
    let texts = hostile_texts(&address);
    let mut browser = Browser::open(&page_of(&texts));

    assert_eq!(browser.texts("h1"), [texts.join(" ")]);
    for column in 1..=2 {
        assert_eq!(browser.texts(&format!("td:nth-child({column})")), texts);
    }
    let links = browser.evaluate("Array.from(document.querySelectorAll('main a'), link => link.href)");
    assert_eq!(links, json!([format!("{address}%22onfocus=%22document.title=1")]));
    assert_eq!(browser.evaluate("document.title"), texts.join(" "));
    assert_eq!(browser.complaints, [Value::Null; 0]);

    // The policy would hold even if markup did get in.
    let image = format!("Object.assign(new Image(), {{src: '{address}'}}).decode().catch(() => 'refused')");
    assert_eq!(browser.evaluate(&image), "refused");
    server.set_nonblocking(true).unwrap();
    assert_eq!(server.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
#[ignore = "needs chromium"]
fn the_keyboard_hides_a_line_of_a_chart() {
    let mut browser = Browser::open(&page_of(&["plain".to_owned()]));
    let display = "getComputedStyle(document.querySelector('g.series')).display";
    assert_eq!(browser.evaluate(display), "inline");
    browser.press("\t\t\t\r");
    assert_eq!(browser.evaluate(display), "none");
}

#[test]
#[ignore = "needs chromium"]
fn the_keyboard_pages_sorts_and_searches_a_hundred_thousand_rows() {
    let mut table = Table::new("Cities").highlight("instance", "evidence");
    table.columns(&["instance", "probability", "documents", "evidence"]).unwrap();
    for row in 0..100_000 {
        let (name, documents) = (format!("Zürich {row}"), Integer(row * 7919 % 100_000));
        let probability = if row == 0 { Empty } else { Decimal(1.0 / row as f64, 6) };
        table.row(&[Text(&name), probability, documents, Text(&format!("We saw {name}, too."))]).unwrap();
    }
    let mut browser = Browser::open(&Page::new("Large").table(table).to_string());
    assert_eq!(browser.texts("output"), ["1–25 of 100,000"]);
    assert_eq!(browser.texts("mark").len(), 25);

    browser.press("\t\t\t\r");
    assert_eq!(browser.texts("mark")[0], "Zürich 25");
    browser.press("\t\r\r");
    assert_eq!(browser.texts("mark")[..2], ["Zürich 99999", "Zürich 99998"]);
    browser.press("\t\r");
    assert_eq!(browser.texts("td")[..2], ["Zürich 1", "1.000000"]);
    browser.press("\t\r");
    assert_eq!(browser.texts("td")[2], "99,999");

    browser.evaluate("document.querySelector('input').focus()");
    browser.press("ZURICH 82321");
    assert_eq!(browser.texts("mark"), ["Zürich 82321", "Zürich 52959"], "the second has 82,321 documents");
    assert_eq!(browser.complaints, [Value::Null; 0]);
}
