//! A scripted HTTP server on loopback, standing in for a model server or a web service.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

#[derive(Clone, Default)]
pub struct Reply {
    pub status: u16,
    pub headers: &'static str,
    pub body: String,
    /// Sends blank lines for this long before the body.
    pub dawdle: Duration,
}

#[derive(Clone)]
pub struct Request {
    /// The request line and the headers.
    pub head: String,
    pub body: Value,
    pub came: Instant,
}

pub struct Server {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    /// Gives the replies in order, and then the last one again. `{self}` in one becomes its own address.
    pub fn scripted(replies: impl Into<Vec<Reply>>) -> Self {
        let (listener, replies) = (TcpListener::bind("127.0.0.1:0").unwrap(), replies.into());
        let server = Self { url: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let requests = server.requests.clone();
        let url = server.url.clone();
        std::thread::spawn(move || {
            for (count, stream) in listener.incoming().flatten().enumerate() {
                requests.lock().unwrap().push(read(&stream));
                let mut reply = replies[count.min(replies.len() - 1)].clone();
                reply.body = reply.body.replace("{self}", &url);
                std::thread::spawn(move || answer(stream, reply));
            }
        });
        server
    }

    /// The flags that make it the model.
    pub fn flags(&self) -> String {
        format!("--base-url {}/v1 --model test", self.url)
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    pub fn messages(&self, request: usize) -> Vec<Value> {
        self.requests()[request].body["messages"].as_array().unwrap().clone()
    }

    /// The tool results that a request carried.
    pub fn results(&self, request: usize) -> Vec<Value> {
        let results = self.messages(request).into_iter().filter(|message| message["role"] == "tool");
        results.map(|message| serde_json::from_str(message["content"].as_str().unwrap()).unwrap()).collect()
    }
}

fn read(stream: &TcpStream) -> Request {
    let (mut reader, mut head) = (BufReader::new(stream), String::new());
    while reader.read_line(&mut head).unwrap() > 2 {}
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body).unwrap();
    Request { head, body: serde_json::from_slice(&body).unwrap_or_default(), came: Instant::now() }
}

fn answer(mut stream: TcpStream, reply: Reply) -> std::io::Result<()> {
    write!(stream, "HTTP/1.1 {} Scripted\r\nconnection: close\r\n{}\r\n", reply.status, reply.headers)?;
    for _ in 0..reply.dawdle.as_millis() / 50 {
        stream.write_all(b"\n")?;
        std::thread::sleep(Duration::from_millis(50));
    }
    stream.write_all(reply.body.as_bytes())
}

pub fn status(status: u16, body: impl ToString) -> Reply {
    Reply { status, body: body.to_string(), ..Reply::default() }
}

pub fn message(message: Value, finish_reason: &str) -> Reply {
    let usage = json!({"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110});
    status(200, json!({"choices": [{"message": message, "finish_reason": finish_reason}], "usage": usage}))
}

pub fn says(text: &str) -> Reply {
    message(json!({"role": "assistant", "content": text}), "stop")
}

/// Each call is a tool's name and its arguments as they go on the wire.
pub fn calls(calls: &[(&str, &str)]) -> Reply {
    let call = |(at, (name, arguments))| json!({"id": format!("id{at}"), "type": "function", "function": {"name": name, "arguments": arguments}});
    let calls: Vec<Value> = calls.iter().copied().enumerate().map(call).collect();
    message(json!({"role": "assistant", "content": null, "tool_calls": calls}), "tool_calls")
}
