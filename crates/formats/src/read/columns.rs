//! Chooses the text and the id among a table's columns or an object's fields.

use radlabel_core::words::folded;

use super::{ReadOptions, join_sections};
use crate::{Cell, Problem, Record};

// Names stand in lower case, without spaces or punctuation.
const WHOLE_REPORT: &[&str] = &[
    "text",
    "report",
    "reports",
    "reporttext",
    "textreport",
    "fullreport",
    "fulltext",
    "reportbody",
    "reportcontent",
    "radiologyreport",
    "radreport",
    "resulttext",
    "notetext",
    "informe",
    "texto",
    "textoinforme",
];
const FINDINGS: &[&str] =
    &["findings", "finding", "reportfindings", "findingstext", "sectionfindings", "narrative", "hallazgos"];
const IMPRESSION: &[&str] = &[
    "impression",
    "impressions",
    "reportimpression",
    "impressiontext",
    "sectionimpression",
    "conclusion",
    "conclusions",
    "conclusiones",
    "impresion",
];
/// Names that hold the report only where no better one does.
const VAGUE: &[&str] = &["body", "content", "note", "notes", "result"];
/// The best first: each later one is less likely to tell reports apart.
const IDS: &[&str] = &[
    "id",
    "reportid",
    "accession",
    "accessionnumber",
    "accessionno",
    "accessionnum",
    "accessionid",
    "accno",
    "acc",
    "xrayid",
    "noteid",
    "studyid",
    "examid",
    "uid",
    "studyinstanceuid",
    "documentid",
    "docid",
    "recordid",
    "caseid",
    "orderid",
    "idinforme",
    "identifier",
    "study",
];

/// The longest cell that is taken for a name.
const LONGEST_NAME: usize = 80;

fn key(name: &str) -> String {
    if name.len() > LONGEST_NAME { String::new() } else { folded(name).filter(|c| c.is_alphanumeric()).collect() }
}

/// Whether a cell reads as part of a report, and not as the name of a column.
pub fn is_prose(cell: &str) -> bool {
    let cell = cell.trim();
    // "Accession No." is a name, and "Normal." is a report.
    let is_sentence = cell.ends_with('.') && !["no", "nr", "num"].iter().any(|short| key(cell).ends_with(short));
    is_sentence || cell.len() > LONGEST_NAME || cell.split_whitespace().nth(4).is_some()
}

/// The names among which to choose.
pub struct Names<'a> {
    names: Vec<&'a str>,
    keys: Vec<String>,
}

/// The indices of the chosen columns.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Choice {
    pub text: Vec<usize>,
    pub id: Option<usize>,
}

impl<'a> Names<'a> {
    pub fn new(names: impl Iterator<Item = &'a str>) -> Self {
        let names: Vec<_> = names.collect();
        Self { keys: names.iter().map(|name| key(name)).collect(), names }
    }

    fn among(&self, known: &[&str]) -> Vec<usize> {
        (0..self.keys.len()).filter(|&i| known.contains(&self.keys[i].as_str())).collect()
    }

    fn named(&self, name: &str) -> Option<usize> {
        let (exact, wanted) = (self.names.iter().position(|other| *other == name), key(name));
        exact.or_else(|| self.keys.iter().position(|other| !other.is_empty() && *other == wanted))
    }

    /// Whether one of these names is that of a column of reports.
    pub fn has_text(&self, options: &ReadOptions) -> bool {
        match options.text_columns.first() {
            Some(name) if name.parse::<usize>().is_err() => self.named(name).is_some(),
            _ => [WHOLE_REPORT, FINDINGS, IMPRESSION, VAGUE].iter().any(|known| !self.among(known).is_empty()),
        }
    }

    pub fn usual_id(&self) -> Option<usize> {
        IDS.iter().find_map(|known| self.keys.iter().position(|key| key == known))
    }

    pub fn choose(&self, options: &ReadOptions) -> Result<Choice, Problem> {
        let id = match &options.id_column {
            Some(name) => Some(self.find(name, "--id-column")?),
            None => self.usual_id(),
        };
        let text = match options.text_columns.as_slice() {
            [] => self.usual_text()?,
            names => names.iter().map(|name| self.find(name, "--text-column")).collect::<Result<_, _>>()?,
        };
        Ok(Choice { text, id })
    }

    fn find(&self, name: &str, flag: &str) -> Result<usize, Problem> {
        let numbered = || name.parse::<usize>().ok()?.checked_sub(1).filter(|&i| i < self.names.len());
        self.named(name).or_else(numbered).ok_or_else(|| self.ask(&format!("there is no column `{name}`"), flag))
    }

    fn usual_text(&self) -> Result<Vec<usize>, Problem> {
        let [whole, findings, impression, vague] = [WHOLE_REPORT, FINDINGS, IMPRESSION, VAGUE].map(|k| self.among(k));
        // Our own output calls the text `text`, whatever else it kept.
        let is_ours = ["format_version", "out_of_scope"].iter().any(|name| self.names.contains(name));
        match (whole.len(), findings.len(), impression.len(), vague.len()) {
            _ if is_ours && let Some(text) = self.names.iter().position(|name| *name == "text") => Ok(vec![text]),
            (1, ..) => Ok(whole),
            (0, 0, 0, 0) => Err(self.ask("no column has a usual name for the report's text", "--text-column")),
            (0, 0, 0, 1) => Ok(vague),
            (0, 1, 0..=1, _) | (0, 0, 1, _) => Ok([findings, impression].concat()),
            _ => Err(self.ask("more than one column could be the report's text", "--text-column")),
        }
    }

    /// Lists the columns, but none that may be report text.
    pub fn ask(&self, cause: &str, flag: &str) -> Problem {
        const LISTED: usize = 40;
        let has_prose = self.usual_id().is_none() && self.names.iter().any(|name| is_prose(name));
        let shown = self.names.iter().enumerate().take(LISTED).map(|(i, name)| match has_prose || is_prose(name) {
            true => (i + 1).to_string(),
            false => format!("`{name}`"),
        });
        let mut list = shown.collect::<Vec<_>>().join(", ");
        if self.names.len() > LISTED {
            list.push_str(" and more");
        }
        let list = if list.is_empty() { "none" } else { &list };
        Problem::Columns(format!("{cause}; choose with {flag}, by name or number. The columns are: {list}"))
    }
}

impl Choice {
    /// Makes a record of a row. `number` is its id if it has none.
    pub fn record(&self, mut columns: Vec<(String, Cell)>, number: u64) -> Record {
        let id = self.id.map_or_else(|| number.to_string().into(), |i| columns[i].1.clone());
        let text = match self.text[..] {
            [only] => match std::mem::take(&mut columns[only].1) {
                Cell::Text(text) => text,
                other => other.as_str().to_owned(),
            },
            _ => join_sections(self.text.iter().map(|&i| (columns[i].0.as_str(), columns[i].1.as_str()))),
        };
        // An id under another name stays a column too, so that results can be joined on that name.
        let is_other = |i: usize, name: &str| !self.text.contains(&i) && (self.id != Some(i) || name != "id");
        let others = columns.into_iter().enumerate().filter(|(i, (name, _))| is_other(*i, name));
        Record { id, text, columns: others.map(|(_, column)| column).collect(), ..Record::default() }
    }
}
