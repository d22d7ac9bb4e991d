//! The manual's commands run, and its links lead somewhere: in the checkout and in a package.

use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use walkdir::WalkDir;

use crate::sandbox::Sandbox;

/// A code span that begins with one of these names a file or folder of the checkout.
const SOURCE_FOLDERS: [&str; 7] = [
    "assets/", "cluster/", "crates/", "python/", "scripts/", "src/", "tests/",
];

fn checkout() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../..")
}

/// A sandbox whose `package` folder is laid out as an unpacked archive is.
fn packaged() -> Sandbox {
    let sandbox = Sandbox::new();
    let status = Command::new(checkout().join("scripts/package-files"))
        .arg(env!("CARGO_BIN_EXE_moments"))
        .arg(sandbox.path("package"))
        .status();
    assert!(status.unwrap().success());
    sandbox
}

/// One Markdown file.
struct Page {
    path: PathBuf,
    text: String,
}

impl Page {
    fn read(path: PathBuf) -> Self {
        let text = fs::read_to_string(&path).unwrap();
        Self { path, text }
    }

    /// The README in `root`, and every page under its `docs`.
    fn all(root: &Path) -> Vec<Self> {
        let docs = WalkDir::new(root.join("docs")).into_iter();
        let paths = docs.map(|entry| entry.unwrap().into_path());
        let pages = paths.filter(|path| path.extension().is_some_and(|end| end == "md"));
        let readme = root.join("README.md");
        pages.chain([readme]).map(Self::read).collect()
    }

    /// The lines of its fenced blocks in one language.
    fn code(&self, language: &str) -> Vec<&str> {
        let blocks = self.text.split("```").skip(1).step_by(2);
        let blocks = blocks.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'));
        blocks.flat_map(str::lines).collect()
    }

    /// The text between its fenced blocks.
    fn prose(&self) -> impl Iterator<Item = &str> {
        self.text.split("```").step_by(2)
    }

    fn code_spans(&self) -> impl Iterator<Item = &str> {
        self.prose()
            .flat_map(|text| text.split('`').skip(1).step_by(2))
    }

    fn relative_links(&self) -> impl Iterator<Item = &str> {
        let starts = self.prose().flat_map(|text| text.split("](").skip(1));
        let targets = starts.map(|rest| rest.split_once(')').unwrap().0);
        targets.filter(|target| !target.contains("://"))
    }

    /// Whether a heading has this anchor, as GitHub makes them.
    fn has_anchor(&self, anchor: &str) -> bool {
        let lines = self.prose().flat_map(str::lines);
        let mut headings = lines.filter(|line| line.starts_with('#'));
        headings.any(|heading| {
            let mut words = heading.trim_start_matches('#').trim().to_lowercase();
            words.retain(|letter| letter.is_alphanumeric() || " -_".contains(letter));
            words.replace(' ', "-") == anchor
        })
    }

    fn leads_to(&self, link: &str) -> bool {
        let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
        let path = match file {
            "" => self.path.clone(),
            _ => self.path.with_file_name(file),
        };
        path.is_file() && (anchor.is_empty() || Self::read(path).has_anchor(anchor))
    }
}

/// Runs a packaged page's `sh` blocks in one shell, of which the last line starts a server. Every
/// line of its `text` blocks must be in what they print, and the server must give the site.
fn follow(page: &str) {
    let sandbox = packaged();
    let page = Page::read(sandbox.path("package").join(page));
    if let Some((_, rest)) = page.text.split_once("Save it as `") {
        let name = rest.split('`').next().unwrap();
        sandbox.write(&format!("package/{name}"), page.code("toml").join("\n"));
    }
    let commands = page.code("sh");
    let (serve, before) = commands.split_last().unwrap();
    assert!(serve.contains("moments serve"), "{serve}");
    let script = format!("{}\nexec {serve} --port 0", before.join("\n"));

    // Only `scripts/package` builds the app into the command.
    sandbox.write_app();
    let mut shell = Command::new("sh")
        .args(["-ec", &script])
        .current_dir(sandbox.path("package"))
        .env("MOMENTS_APP", sandbox.path("app"))
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut printed = String::new();
    let mut lines = BufReader::new(shell.stdout.take().unwrap()).lines();
    let address = lines.find_map(|line| {
        let line = line.unwrap();
        printed += &format!("{line}\n");
        let (_, url) = line.strip_prefix("Serving")?.split_once("http://")?;
        Some(url.trim_end_matches('/').to_owned())
    });
    let answer = address.map(|address| {
        let (mut stream, mut answer) = (TcpStream::connect(address)?, String::new());
        stream.write_all(b"GET / HTTP/1.0\r\n\r\n")?;
        stream.read_to_string(&mut answer).map(|_| answer)
    });
    shell.kill().unwrap();
    shell.wait().unwrap();

    let answer = answer.unwrap_or_else(|| panic!("a command failed after:\n{printed}"));
    assert!(answer.unwrap().ends_with("the page"));
    assert!(sandbox.path("package/site/data/catalog.bin").is_file());
    for line in page.code("text") {
        assert!(printed.contains(line), "{line:?} is not in:\n{printed}");
    }
}

#[test]
fn the_packages_readme_makes_a_site() {
    follow("README.md");
}

#[test]
fn the_tour_makes_a_site_and_prints_what_it_shows() {
    follow("docs/tour.md");
}

#[test]
fn the_page_on_bots_runs() {
    follow("docs/bots.md");
}

#[test]
fn the_page_on_archives_runs() {
    follow("docs/archive.md");
}

#[test]
fn the_page_on_blending_runs() {
    follow("docs/blending.md");
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let sandbox = packaged();
    let mut broken = Vec::new();
    for root in [checkout(), sandbox.path("package")] {
        let pages = Page::all(&root);
        assert!(pages.iter().flat_map(Page::relative_links).count() > pages.len());
        for page in &pages {
            let links = page.relative_links().filter(|link| !page.leads_to(link));
            broken.extend(links.map(|link| format!("{}: {link}", page.path.display())));
        }
    }
    assert_eq!(broken, [""; 0]);
}

#[test]
fn every_source_file_that_the_manual_names_exists() {
    let mut missing = Vec::new();
    for page in Page::all(&checkout()) {
        let paths = (page.code_spans().filter_map(|span| span.split(' ').next()))
            .filter(|path| SOURCE_FOLDERS.iter().any(|top| path.starts_with(top)))
            // Capitals stand for a name of the reader's choice.
            .filter(|path| !path.contains("NAME"))
            .filter(|path| !checkout().join(path).exists());
        missing.extend(paths.map(|path| format!("{}: {path}", page.path.display())));
    }
    assert_eq!(missing, [""; 0]);
}
