//! `-o`: whole files only, never over an input, and resuming.

use std::fs::{self, File};
use std::io::Write;

use crate::{Folder, REPORT, jsonl, lines};

#[test]
fn the_extension_picks_the_format() {
    let folder = Folder::with(&[("a.txt", REPORT)]);
    for (name, start) in
        [("o.jsonl", "{\"id\""), ("o.CSV", "id,text,"), ("o.xlsx", "PK"), ("o.zip", "PK"), ("o.txt", "Report a")]
    {
        assert_eq!(folder.run(&format!("label a.txt -o {name}")).ok(), "");
        assert!(fs::read(folder.path(name)).unwrap().starts_with(start.as_bytes()), "{name}");
    }
    assert_eq!(folder.names().len(), 6);
}

#[test]
fn an_input_is_never_overwritten_under_any_name() {
    let folder = Folder::with(&[("d/a.txt", REPORT)]);
    fs::hard_link(folder.path("d/a.txt"), folder.path("link.txt")).unwrap();
    for arguments in ["d/a.txt -o ./d/../d/a.txt", "d -o d/a.txt", "d/a.txt -o link.txt", "d -o link.txt"] {
        folder.run(&format!("label {arguments}")).fails_with("is an input");
    }
    folder.run("label d -f brat -o d").fails_with("new or empty folder");
    let redirected = folder.command("label -o d/a.txt").stdin(File::open(folder.path("d/a.txt")).unwrap()).output();
    assert_eq!((redirected.unwrap().status.code(), folder.read("d/a.txt")), (Some(2), REPORT.to_owned()));
}

#[test]
fn a_run_that_reads_nothing_leaves_the_earlier_output() {
    let folder = Folder::with(&[("a.csv", "a,b,c\nd,e,f"), ("o.csv", "earlier")]);
    folder.run("label a.csv -o o.csv").fails_with("--text-column");
    assert_eq!((folder.read("o.csv").as_str(), folder.names().len()), ("earlier", 2));
}

/// A limit on the size of files fails a write just as a full disk does.
#[cfg(unix)]
#[test]
fn a_full_disk_leaves_the_earlier_output() {
    let folder = Folder::with(&[("a.jsonl", &jsonl([REPORT; 500])), ("o.jsonl", "earlier")]);
    let script = "trap '' XFSZ; ulimit -f 8; exec \"$0\" label a.jsonl -o o.jsonl";
    let mut shell = std::process::Command::new("sh");
    let output =
        shell.args(["-c", script, env!("CARGO_BIN_EXE_radlabel")]).current_dir(folder.path("")).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write o.jsonl"));
    assert_eq!((output.status.code(), folder.read("o.jsonl").as_str()), (Some(2), "earlier"));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let folder = Folder::with(&[("a.jsonl", &jsonl([REPORT; 2000]))]);
    let mut child = folder.command("label a.jsonl -f jsonl").spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn brat_pairs_are_written_to_a_folder_and_read_from_it() {
    let folder = Folder::with(&[("a.jsonl", &jsonl([REPORT, "Clear lungs."]))]);
    folder.run("label a.jsonl -f brat").fails_with("name a folder");
    folder.run("label a.jsonl -f brat -o pairs").ok();
    assert_eq!(folder.read("pairs/1.txt"), REPORT);
    assert!(folder.read("pairs/1.ann").contains("\tpleural_effusion 0 28\t"));
    for (paths, count) in [("pairs", 2), ("pairs/1.ann pairs/1.txt pairs/annotation.conf", 1)] {
        assert_eq!(lines(&folder.run(&format!("label {paths} -f jsonl")).ok()).len(), count);
    }
}

#[test]
fn a_killed_run_resumes_to_the_same_bytes() {
    for name in ["o.jsonl", "o.csv"] {
        let folder = Folder::with(&[]);
        let mut child = folder.command(&format!("label -o {name}")).spawn().unwrap();
        let (piece, mut stdin) = (jsonl([REPORT; 100]), child.stdin.take().unwrap());
        let mut input = format!("{piece}{{\"id\": \"bad\"}}\n");
        stdin.write_all(input.as_bytes()).unwrap();
        // Feeds it for as long as it takes to save its place.
        while !folder.path(&format!("{name}.resume")).exists() {
            stdin.write_all(piece.as_bytes()).unwrap();
            input += &piece;
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        child.kill().unwrap();
        child.wait().unwrap();
        assert!(!folder.path(name).exists());

        input += &piece;
        let resume = format!("label -o {name} --resume");
        folder.feed(&resume, &input.replace("left", "right")).fails_with("the input is not that of the stopped run");
        folder.feed(&format!("{resume} --format text"), &input).fails_with("not those of the stopped run");
        let resumed = folder.feed(&resume, &input);
        assert!(resumed.status == 1 && resumed.errors.contains("resuming after"), "{}", resumed.errors);
        folder.feed(&format!("label -o whole-{name}"), &input);
        assert!(folder.read(name) == folder.read(&format!("whole-{name}")));
        assert_eq!(folder.names().len(), 2);
    }
}
