//! The recipes of docs/hosting.md, as written there, against real servers on loopback.

use std::{
    env,
    io::{Read, Write},
    net::{TcpListener, TcpStream},
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use moments_search::{Picture, Query, QueryPicture, Searcher, Step};
use moments_site::Catalog;
use moments_stored::{Address, decode};
use moments_tree::MomentTree;

use crate::sandbox::Sandbox;

const GUIDE: &str = include_str!("../../docs/hosting.md");
const IMMUTABLE: &str = "cache-control: public, max-age=31536000, immutable";
const PATIENCE: Duration = Duration::from_secs(120);

/// The guide's block of code that has these words.
fn recipe(words: &str) -> &'static str {
    let mut blocks = GUIDE.split("```").skip(1).step_by(2);
    let block = blocks.find(|block| block.contains(words)).unwrap();
    block.split_once('\n').unwrap().1
}

fn free_ports<const N: usize>() -> [u16; N] {
    let listeners = [(); N].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    listeners.map(|listener| listener.local_addr().unwrap().port())
}

/// A program that has none of the user's keys, proxies or settings.
fn isolated(program: &str, sandbox: &Sandbox) -> Command {
    let mut command = Command::new(program);
    command
        .env_clear()
        .env("PATH", env::var_os("PATH").unwrap())
        .env("HOME", sandbox.path(""))
        .current_dir(sandbox.path(""));
    command
}

/// A server that ends with its test, and the path of the site on it.
struct Server {
    process: Child,
    port: u16,
    base: &'static str,
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

impl Server {
    fn start(mut command: Command, port: u16, base: &'static str) -> Self {
        let process = command
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap_or_else(|error| panic!("{:?}: {error}", command.get_program()));
        let mut server = Self {
            process,
            port,
            base,
        };
        let start = Instant::now();
        while TcpStream::connect(("127.0.0.1", port)).is_err() {
            let is_running = server.process.try_wait().unwrap().is_none();
            assert!(
                is_running && start.elapsed() < PATIENCE,
                "{command:?} did not start"
            );
            thread::sleep(Duration::from_millis(50));
        }
        server
    }

    /// The head, in lower case, and the body.
    fn get(&self, path: &str) -> (String, Vec<u8>) {
        let Self { port, base, .. } = self;
        let mut stream = TcpStream::connect(("127.0.0.1", *port)).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        write!(
            stream,
            "GET {base}{path} HTTP/1.0\r\nHost: 127.0.0.1:{port}\r\n\r\n"
        )
        .unwrap();
        let mut answer = Vec::new();
        stream.read_to_end(&mut answer).unwrap();
        let end = answer
            .windows(4)
            .position(|four| four == b"\r\n\r\n")
            .unwrap();
        let body = answer.split_off(end + 4);
        (String::from_utf8(answer).unwrap().to_lowercase(), body)
    }

    fn has(&self, path: &str) -> bool {
        self.get(path).0.split(' ').nth(1) == Some("200")
    }

    fn data(&self, file: Address) -> Vec<u8> {
        let (head, body) = self.get(&format!("data/{}", file.file_name()));
        assert!(head.contains(IMMUTABLE), "{head}");
        file.check(&body).unwrap();
        body
    }

    fn catalog(&self) -> Catalog {
        let (head, body) = self.get("data/catalog.bin");
        assert!(head.contains("cache-control: no-cache"), "{head}");
        decode(&body).unwrap()
    }

    /// Does what a tab with this catalog does: finds an example and loads its tree.
    fn visit(&self, catalog: &Catalog) {
        let mut searcher = Searcher::new(&self.data(catalog.search)).unwrap();
        let example = QueryPicture {
            name: "example".into(),
            picture: Picture::File(self.data(catalog.examples[0])),
            outline: None,
        };
        let query = Query {
            pictures: vec![example],
            ..Query::default()
        };
        let mut search = searcher.start(query).unwrap();
        let results = loop {
            match searcher.advance(&mut search).unwrap() {
                Step::Done(results) => break results,
                Step::Need(files) => {
                    for file in files {
                        searcher.supply(file, &self.data(file)).unwrap();
                    }
                }
            }
        };
        assert!(results.matched.is_confident());
        let best = &results.scenes[0].best;
        let part = catalog
            .corpus(&best.moment.game, &best.moment.corpus)
            .unwrap()
            .1
            .tree;
        let tree: MomentTree = decode(part.slice(&self.data(part.file))).unwrap();
        assert_eq!(tree.moments()[best.moment.number.index()].frame, best.frame);
    }

    /// Publishes three generations. A tab keeps working for one, and then its files go.
    fn hosts_generations(&self, sandbox: &Sandbox, options: &str, upload: impl Fn()) {
        sandbox.write_app();
        sandbox.write("site/.git/config", "private");
        let publish = |frames: u32| {
            sandbox.json(&format!("add demo.sfc --frames {frames}"));
            sandbox.json(&format!("publish site --app app {options}"));
            upload();
            let catalog = self.catalog();
            self.visit(&catalog);
            catalog
        };
        let first = publish(1000);
        assert_ne!(publish(1500), first);
        self.visit(&first);
        publish(2000);
        assert!(!self.has(&format!("data/{}", first.search.file_name())));

        assert!(!self.has(".git/config"));
        assert!(
            self.get("page.wasm")
                .0
                .contains("content-type: application/wasm")
        );
        let (head, page) = self.get("index.html");
        assert!(
            head.contains("content-type: text/html") && head.contains("no-cache"),
            "{head}"
        );
        assert_eq!(page, b"the page");
    }
}

#[test]
#[ignore = "needs nginx on the PATH"]
fn nginx_serves_a_site_under_a_path() {
    let sandbox = Sandbox::new();
    let ([port], root) = (free_ports(), sandbox.path("").display().to_string());
    let site = recipe("location /site/").replace("/srv/www", &root);
    let scratch = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
        .map(|kind| format!("{kind}_temp_path {root}/{kind};"))
        .concat();
    // `user` counts only for root, whose default may name a group that does not exist.
    sandbox.write(
        "nginx.conf",
        format!(
            "daemon off; master_process off; user root; pid nginx.pid; events {{}}
             http {{ access_log off; {scratch} server {{ listen 127.0.0.1:{port}; {site} }} }}"
        ),
    );
    let mut nginx = isolated("nginx", &sandbox);
    nginx.args(["-p", &root, "-c", "nginx.conf", "-e", "stderr"]);
    let server = Server::start(nginx, port, "/site/");
    server.hosts_generations(&sandbox, "", || {});
    assert_eq!(server.get("").1, b"the page");
}

#[test]
#[ignore = "needs SeaweedFS (weed) and rclone on the PATH"]
fn an_s3_bucket_serves_a_site() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "s3.json",
        r#"{"identities": [
            {"name": "anonymous", "actions": ["Read"]},
            {"name": "publisher", "actions": ["Admin", "Read", "List", "Write"],
             "credentials": [{"accessKey": "publisher", "secretKey": "for-this-test"}]}]}"#,
    );
    let mut weed = isolated("weed", &sandbox);
    weed.args(
        "server -dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -master.peers=none \
         -master.volumeSizeLimitMB=16 -volume.max=32 -s3 -s3.config=s3.json -s3.port.iceberg=0 \
         -s3.localSocket=s3.sock -filer.localSocket=filer.sock"
            .split_whitespace(),
    );
    let ports: [u16; 8] = free_ports();
    for (service, [http, grpc]) in ["s3", "master", "volume", "filer"]
        .iter()
        .zip(ports.as_chunks().0)
    {
        weed.args([
            format!("-{service}.port={http}"),
            format!("-{service}.port.grpc={grpc}"),
        ]);
    }
    let server = Server::start(weed, ports[0], "/bucket/");

    // With keys given and `env_auth` off, rclone asks no metadata service for any.
    sandbox.write(
        ".config/rclone/rclone.conf",
        format!(
            "[s3]\ntype = s3\nprovider = SeaweedFS\nenv_auth = false\nregion = us-east-1\n\
             access_key_id = publisher\nsecret_access_key = for-this-test\n\
             endpoint = http://127.0.0.1:{}\n",
            ports[0]
        ),
    );
    server.hosts_generations(&sandbox, "--host s3", || {
        let mut upload = isolated("sh", &sandbox);
        upload.env("AWS_EC2_METADATA_DISABLED", "true");
        let output = upload
            .args(["-ec", recipe("rclone copy")])
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
    });
}
