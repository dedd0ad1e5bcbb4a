//! What became of the records: the progress bar, the closing count and the exit status.

use std::process::ExitCode;
use std::time::Duration;

use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};
use radlabel_core::Report;
use radlabel_formats::Error;

use crate::messages::{counted, say};

/// A bar over this many bytes of input, or a spinner if their number is unknown.
pub fn progress_bar(bytes: Option<u64>) -> ProgressBar {
    let (bar, template) = match bytes {
        Some(bytes) => (ProgressBar::new(bytes), "{wide_bar} {percent:>3}%  {msg}  {eta} left"),
        None => (ProgressBar::new_spinner(), "{spinner} {msg}  {elapsed}"),
    };
    bar.set_style(ProgressStyle::with_template(template).expect("the templates are valid"));
    bar.enable_steady_tick(Duration::from_millis(200));
    bar.with_finish(ProgressFinish::AndClear)
}

pub struct Tally {
    progress: ProgressBar,
    reports: u64,
    /// Among `reports`.
    pub out_of_scope: u64,
    bad_records: u64,
    bad_files: u64,
}

impl Tally {
    pub fn new(progress: ProgressBar) -> Self {
        Self { progress, reports: 0, out_of_scope: 0, bad_records: 0, bad_files: 0 }
    }

    /// Counts a report, whose labels are unknown if an earlier run wrote them.
    pub fn report(&mut self, report: Option<&Report>) {
        self.reports += 1;
        self.out_of_scope += u64::from(report.is_some_and(|report| report.out_of_scope.is_some()));
        if self.reports.is_multiple_of(64) {
            self.progress.set_message(format!("{} reports", HumanCount(self.reports)));
        }
    }

    pub fn error(&mut self, error: &Error) {
        *if error.id().is_some() { &mut self.bad_records } else { &mut self.bad_files } += 1;
        self.progress.suspend(|| say(error));
    }

    /// Whether there were faults and no rows at all, so that there is no output to speak of.
    pub fn is_failure(&self) -> bool {
        self.reports + self.bad_records == 0 && self.bad_files > 0
    }

    /// Gives the closing count if it is wanted or anything was left out, and the exit status.
    pub fn close(self, skipped_files: u64, is_wanted: bool) -> ExitCode {
        self.progress.finish_and_clear();
        let remarks = [
            (self.out_of_scope, "text", "out of scope and left without labels"),
            (self.bad_records, "record", "could not be read"),
            (self.bad_files, "file", "could not be read in full"),
            (skipped_files, "file", "skipped, as of no known format"),
        ];
        let remarks = remarks.into_iter().filter(|&(count, ..)| count > 0);
        let remarks: String = remarks.map(|(count, noun, fate)| format!("; {} {fate}", counted(count, noun))).collect();
        if is_wanted || !remarks.is_empty() {
            say(format_args!("{} labelled{remarks}", counted(self.reports - self.out_of_scope, "report")));
        }
        match self.bad_records + self.bad_files {
            0 => ExitCode::SUCCESS,
            _ if self.is_failure() => ExitCode::from(crate::FAILED),
            _ => ExitCode::FAILURE,
        }
    }
}
