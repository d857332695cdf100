//! These need a server with `--model mock:static` at TERCET_SERVER, and tercetd on PATH.

use std::time::Duration;
use tercet::{Client, Error, Tolerance};

fn client() -> Client {
    Client::connect(&std::env::var("TERCET_SERVER").expect("TERCET_SERVER is set")).unwrap()
}

#[test]
fn parses_as_cpython_does() {
    let error = &client().parse("x = (1\n").unwrap().errors[0];
    assert_eq!(
        (error.line, error.column, &*error.message),
        (1, 5, "'(' was never closed")
    );
    let parsed = client().dump(b"pass").unwrap();
    assert!(parsed.errors.is_empty() && parsed.dump.starts_with("Module(body=[Pass(lineno=1"));
    assert_eq!(parsed.execution.implementation, "real");
}

#[test]
fn embeddings_outlive_their_client() {
    let embeddings = client().embed(&["a b", "c", "a b"], None).unwrap();
    let vectors: Vec<_> = embeddings.vectors().collect();
    assert!(vectors.len() == 3 && vectors[0] == vectors[2] && vectors[0] != vectors[1]);
    assert!(embeddings.token_counts()[0] > embeddings.token_counts()[1]);
    assert!(!embeddings.truncated().any(|cut| cut));
    assert_eq!(embeddings.execution().implementation, "mock");
    assert!(client().embed(&[""; 0], None).unwrap().values().is_empty());
}

#[test]
fn compares_from_many_threads() {
    let client = client();
    std::thread::scope(|scope| {
        for at in 0..8 {
            let client = &client;
            scope.spawn(move || {
                let mut actual = vec![1.0_f32; 500_000];
                actual[at] = 1.5;
                let found = client.compare(&[1.0_f32].repeat(500_000), &actual, Tolerance::EXACT);
                assert_eq!(
                    found.unwrap().first_mismatch.unwrap().place,
                    format!("[{at}]")
                );
            });
        }
    });
    let close = client
        .compare_json(
            "[1.0]",
            "[1.25]",
            Tolerance {
                rtol: 0.0,
                atol: 0.5,
            },
        )
        .unwrap();
    assert_eq!((close.first_mismatch, close.tolerated_count), (None, 1));
}

#[test]
fn reaches_any_method_through_json() {
    let client = client();
    client
        .call("CreateCollection", r#"{"collection": "c"}"#)
        .unwrap();
    client
        .call(
            "Upsert",
            r#"{"collection": "c", "items": [{"id": "one", "text": "red"}]}"#,
        )
        .unwrap();
    let hits = client.call(
        "Search",
        r#"{"collection": "c", "queries": [{"text": "red"}]}"#,
    );
    assert!(hits.unwrap().contains(r#""id":"one""#));
    assert!(client
        .call("GetStatus", "{}")
        .unwrap()
        .contains("mock:static"));
}

#[test]
fn errors_have_their_code_and_cause() {
    let mut client = client();
    let error = client.compare_json("{", "1", Tolerance::EXACT).unwrap_err();
    assert!(error.code == Error::INVALID_ARGUMENT && error.message.contains("invalid JSON"));
    assert_eq!(
        client.embed(&["x"], Some("other")).err().unwrap().code,
        Error::NOT_FOUND
    );
    assert_eq!(
        client.call("Nothing", "{}").unwrap_err().code,
        Error::NOT_FOUND
    );
    assert_eq!(
        client.call("Search", "{\"kk\": 1}").unwrap_err().code,
        Error::INVALID_ARGUMENT
    );
    assert!(client
        .call("a\0", "")
        .unwrap_err()
        .to_string()
        .contains("holds a NUL"));
    // gRPC rounds a deadline up to a millisecond, within which a tiny call can finish.
    let long = "x\n".repeat(2_000_000);
    client.set_timeout(Duration::ZERO);
    assert_eq!(
        client.parse(&long).unwrap_err().code,
        Error::DEADLINE_EXCEEDED
    );
    assert!(Client::local("/nowhere", &[])
        .err()
        .unwrap()
        .message
        .contains("/nowhere"));
}

#[test]
fn starts_a_private_server() {
    let client = Client::local("tercetd", &["--device=cpu"]).unwrap();
    assert_eq!(client.parse("x = 1").unwrap().execution.device, "cpu");
}
