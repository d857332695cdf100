//! These need a server with `--model mock:static` at TERCET_SERVER.

use std::fs;
use std::path::{Path, PathBuf};
use tercet::{ApiOptions, Client, Error, IndexOptions};

fn client() -> Client {
    Client::connect(&std::env::var("TERCET_SERVER").expect("TERCET_SERVER is set")).unwrap()
}

fn package(test: &str) -> PathBuf {
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join(test);
    let folder = root.join("shop");
    fs::create_dir_all(folder.join("dist")).unwrap();
    fs::write(folder.join("__init__.py"), "from ._cart import *\n").unwrap();
    fs::write(folder.join("_cart.py"), "def total(xs):\n    'Sums.'\n)\n").unwrap();
    fs::write(folder.join("dist/built.py"), "def built(): pass\n").unwrap();
    folder
}

#[test]
fn indexes_only_what_has_changed() {
    let (client, shop) = (client(), package("index"));
    let index = |paths: &[&Path], options| client.index(paths, "rust", &options).unwrap();
    let first = index(&[&shop], IndexOptions::default());
    assert_eq!((first.file_count, first.changed_file_count), (2, 2));
    assert_eq!(first.embedding.unwrap().implementation, "mock");

    let no_ignore = IndexOptions {
        no_ignore: true,
        ..Default::default()
    };
    let second = index(&[&shop, Path::new("absent.py")], no_ignore);
    assert_eq!((second.changed_file_count, second.embedded_count), (1, 1));
    assert!(second.errors.len() == 1 && second.errors[0].contains("absent.py"));

    let prune = IndexOptions {
        prune: true,
        ..Default::default()
    };
    let third = index(&[&shop.join("_cart.py")], prune);
    assert_eq!((third.removed_file_count, third.embedding), (2, None));
    let refused = client.index(&[&shop], "no spaces", &IndexOptions::default());
    assert_eq!(refused.unwrap_err().code, Error::INVALID_ARGUMENT);
}

#[test]
fn links_a_package() {
    let shop = package("api");
    let package = client().api(&[&shop], &ApiOptions::default()).unwrap();
    let [top, cart] = &package.modules[..] else {
        panic!("{:?}", package.modules)
    };
    assert_eq!((&*top.name, top.is_public), ("shop", true));
    assert_eq!(cart.path, Some(shop.join("_cart.py")));
    assert_eq!(
        top.definitions[0].target.as_deref(),
        Some("shop._cart.total")
    );
    assert_eq!(cart.definitions[0].docstring, "Sums.");
    assert_eq!((cart.is_public, cart.errors[0].line), (false, 3));
    assert!(package.to_json().unwrap().contains(r#""name":"xs""#));
}
