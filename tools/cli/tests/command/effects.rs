use std::fs;

use hotstub_classfile::AccessFlags;
use hotstub_classfile::Instruction::Return;
use hotstub_classfile::write::ClassBuilder;
use tempfile::TempDir;

use crate::support::{CLASSES, explain, explain_json, source};

#[test]
fn each_method_has_the_effects_in_its_comment() {
    let findings = explain_json(&CLASSES, &["Memory", "--effects"]);
    let methods = findings["effects"].as_array().unwrap();
    let text = fs::read_to_string(source("Memory")).unwrap();
    let commented: Vec<_> = text.lines().filter_map(|line| line.split_once("//= ")).collect();
    assert_eq!(commented.len(), methods.len() - ["<init>", "<clinit>"].len());
    for (declaration, comment) in commented {
        let name = declaration.split('(').next().unwrap().rsplit(' ').next().unwrap();
        let found = methods.iter().find(|method| method["method"] == name).unwrap();
        let (effects, obstacle) = comment.split_once("; ").unwrap_or((comment, "[]"));
        assert_eq!(found["effects"], effects, "{found}");
        assert!(found["obstacles"].to_string().contains(obstacle), "{found}");
    }
}

#[test]
fn the_text_names_the_obstacle_and_the_written_fields() {
    let output = explain(&CLASSES, &["Memory.set", "--effects"]).assert_success().stdout;
    let expected = "Memory.set(int): argmemonly writeonly
  not readonly: it writes the field Memory.value (in Memory.set, line 13)
  writes Memory.value\n";
    assert!(output.starts_with(expected), "{output}");
}

#[test]
fn a_call_chain_past_the_limit_is_unknown() {
    const LENGTH: usize = 2000;
    let mut class = ClassBuilder::new(AccessFlags::PUBLIC, "Chain", "java/lang/Object");
    for link in 0..=LENGTH {
        let mut code = class.code();
        if link < LENGTH {
            code.invoke_static("Chain", &format!("m{}", link + 1), "()V");
        }
        code.emit(Return(None));
        let code = code.finish().unwrap();
        class.method(AccessFlags::STATIC, &format!("m{link}"), "()V", &[], Some(code)).unwrap();
    }
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("Chain.class"), class.finish().unwrap()).unwrap();
    let effects = |method| explain_json(folder.path(), &[method, "--effects"])["effects"][0]["effects"].clone();
    assert_eq!([effects("Chain.m0"), effects("Chain.m1600")], ["unknown", "readnone"]);
}
