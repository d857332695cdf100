//! Links libtercet, from TERCET_LIB_DIR if it is not where the linker looks.

fn main() {
    println!("cargo:rerun-if-env-changed=TERCET_LIB_DIR");
    if let Ok(folder) = std::env::var("TERCET_LIB_DIR") {
        println!("cargo:rustc-link-search=native={folder}");
        println!("cargo:rustc-link-arg=-Wl,-rpath,{folder}");
    }
    println!("cargo:rustc-link-lib=dylib=tercet");
}
