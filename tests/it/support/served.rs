//! The real server on loopback, and a client for its API and pages that keeps its cookie as a browser does.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::thread::JoinHandle;

use serde_json::Value;

use super::Town;

pub const PASSWORD: &str = "correct horse battery";

pub struct Served {
    pub address: String,
    child: Child,
    log: Option<JoinHandle<String>>,
}

#[derive(Clone)]
pub struct Client {
    address: String,
    /// Whole lines, each with its line break.
    pub headers: String,
    pub cookie: String,
}

pub struct Reply {
    pub status: u16,
    pub head: String,
    pub body: String,
}

impl Town {
    pub fn serve(&self, flags: &str) -> Served {
        Served::start(self.command(&format!("serve --listen 127.0.0.1:0 {flags}")))
    }

    /// The command, under a limit of the shell's such as "-n 256".
    pub fn limited(&self, limit: &str, line: &str) -> Command {
        let (plain, mut shell) = (self.command(line), Command::new("bash"));
        shell
            .args(["-c", &format!("ulimit {limit}; exec \"$@\""), "bash"])
            .arg(plain.get_program())
            .args(plain.get_args());
        shell.envs(plain.get_envs().filter_map(|(name, value)| Some((name, value?)))).current_dir(self.path(""));
        shell.stdout(Stdio::piped()).stderr(Stdio::piped());
        shell
    }
}

impl Served {
    pub fn start(mut command: Command) -> Self {
        let mut child = command.spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map_while(Result::ok);
        let address = lines.find_map(|line| Some(line.strip_prefix("Listening on http://")?.to_owned())).unwrap();
        Served { address, child, log: Some(std::thread::spawn(move || lines.collect::<Vec<_>>().join("\n"))) }
    }
    pub fn visitor(&self) -> Client {
        Client { address: self.address.clone(), headers: String::new(), cookie: String::new() }
    }

    pub fn with_token(&self, town: &Town) -> Client {
        self.token_as(town, "kiosk")
    }

    /// `sign_in` is a name, and perhaps a `--role`.
    pub fn token_as(&self, town: &Town, sign_in: &str) -> Client {
        let token = town.json(&format!("token add {sign_in}"))["token"].take();
        Client { headers: format!("authorization: Bearer {}\r\n", token.as_str().unwrap()), ..self.visitor() }
    }

    pub fn member(&self, town: &Town, card: &str) -> Client {
        town.json(&format!("member pin {card} 4321"));
        let mut client = self.visitor();
        assert_eq!(client.post("/sign-in", &[("card", card), ("pin", "4321")]).status, 303);
        client
    }

    pub fn staff(&self, town: &Town) -> Client {
        self.staff_as(town, "Robin", "manager")
    }

    pub fn staff_as(&self, town: &Town, name: &str, role: &str) -> Client {
        assert_eq!(town.run_typing(&format!("staff add {name} --role {role} --stdin"), PASSWORD).code, 0);
        let mut client = self.visitor();
        assert_eq!(
            client.post("/staff/sign-in", &[("name", &name.to_lowercase()), ("password", PASSWORD)]).status,
            303
        );
        client
    }

    pub fn terminate(&self) {
        assert!(std::process::Command::new("kill").arg(self.child.id().to_string()).status().unwrap().success());
    }

    /// Stops it as a service manager would, and gives what it logged.
    pub fn stop(mut self) -> String {
        self.terminate();
        assert!(self.child.wait().unwrap().success());
        self.log.take().unwrap().join().unwrap()
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

impl Client {
    /// Nothing, if the server has gone.
    pub fn try_send(&self, method: &str, path: &str, headers: &str, body: &[u8]) -> Option<Reply> {
        let (mut stream, mut reply) = (TcpStream::connect(&self.address).ok()?, Vec::new());
        let host = if headers.contains("host:") { String::new() } else { format!("host: {}\r\n", self.address) };
        let (cookie, length) = (&self.cookie, body.len());
        let head = format!(
            "{method} {path} HTTP/1.0\r\n{host}{}{headers}cookie: {cookie}\r\ncontent-length: {length}\r\n\r\n",
            self.headers
        );
        // A server may answer, and close, before it has read a body that it refuses.
        let _ = stream.write_all(&[head.as_bytes(), body].concat());
        let _ = stream.read_to_end(&mut reply);
        let reply = String::from_utf8_lossy(&reply);
        let (head, body) = reply.split_once("\r\n\r\n")?;
        Some(Reply { status: head[9..12].parse().ok()?, head: head.to_owned(), body: body.to_owned() })
    }

    pub fn send(&self, method: &str, path: &str, headers: &str, body: impl AsRef<[u8]>) -> Reply {
        self.try_send(method, path, headers, body.as_ref()).unwrap()
    }

    pub fn get(&self, path: &str) -> Reply {
        self.send("GET", path, "", "")
    }

    /// `address` is a method and a path.
    pub fn call(&self, address: &str, body: Value) -> Reply {
        let (method, path) = address.split_once(' ').unwrap();
        self.send(method, path, "content-type: application/json\r\n", body.to_string())
    }

    pub fn post(&mut self, path: &str, fields: &[(&str, &str)]) -> Reply {
        let reply =
            self.send("POST", path, "", form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish());
        self.cookie =
            reply.header("set-cookie").map_or(self.cookie.clone(), |set| set.split(';').next().unwrap().to_owned());
        reply
    }

    /// Posts a form as its page would, and gives the page that follows.
    #[track_caller]
    pub fn submit(&mut self, path: &str, fields: &[(&str, &str)]) -> String {
        let token = self.form_token();
        let reply = self.post(path, &[&[("form_token", token.as_str())], fields].concat());
        reply.header("location").map_or(reply.body.clone(), |next| self.get(next.split('#').next().unwrap()).body)
    }

    /// Sends a file from the import page.
    pub fn upload(&self, name: &str, content: &str) -> Reply {
        let token =
            format!("--cut\r\ncontent-disposition: form-data; name=\"form_token\"\r\n\r\n{}\r\n", self.form_token());
        let file =
            format!("--cut\r\ncontent-disposition: form-data; name=\"file\"; filename=\"{name}\"\r\n\r\n{content}\r\n");
        self.send(
            "POST",
            "/staff/import",
            "content-type: multipart/form-data; boundary=cut\r\n",
            token + &file + "--cut--\r\n",
        )
    }

    /// As if by way of the proxy, from another address.
    pub fn at(&self, address: &str) -> Self {
        Self { headers: format!("{}x-forwarded-for: {address}\r\n", self.headers), ..self.clone() }
    }

    pub fn form_token(&self) -> String {
        hidden(&self.get("/ask").body, "form_token")
    }
}

impl Reply {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_else(|_| panic!("not JSON: {}", self.body))
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }
}

/// The value of a page's first field of that name, or an empty one.
pub fn hidden(page: &str, name: &str) -> String {
    let value = page.split(&format!("name=\"{name}\" value=\"")).nth(1).and_then(|rest| rest.split('"').next());
    value.unwrap_or_default().replace("&quot;", "\"").replace("&amp;", "&")
}
