//! Reads which modules a source file names, however it spells the path.

use std::collections::BTreeMap;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// From the crate's root, such as `["engine", "plan", "Op"]`.
pub type ItemPath = Vec<String>;

/// The crate's source files, by their module paths.
pub struct Sources(pub BTreeMap<ItemPath, SourceFile>);

#[derive(Default)]
pub struct SourceFile {
    /// Whether it is a `mod.rs`.
    pub is_folder: bool,
    /// Each path in the file as it is written, with the name that it ends in.
    paths: Vec<(ItemPath, String)>,
    /// The paths in its `use` items, by the name that each brings in; `*` for a glob.
    imports: Vec<(ItemPath, String)>,
    /// The types to which it adds methods of their own, not those of a trait.
    pub extended_types: Vec<ItemPath>,
    /// The names that it defines.
    items: Vec<String>,
}

impl Sources {
    /// Takes each file's path under `src`, with its text.
    pub fn parse<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Sources {
        let parse = |(path, text): (&str, &str)| {
            let module = path.trim_end_matches(".rs").trim_end_matches("/mod").split('/').map(str::to_owned).collect();
            let mut file = SourceFile { is_folder: path.ends_with("/mod.rs"), ..SourceFile::default() };
            file.scan(text.split("#[cfg(test)]\nmod tests {").next().unwrap().parse().unwrap());
            (module, file)
        };
        Sources(files.into_iter().map(parse).collect())
    }

    /// Where the items that `module` names are defined.
    pub fn named_by(&self, module: &[String]) -> Vec<ItemPath> {
        self.0[module].paths.iter().flat_map(|(path, _)| self.resolve(module, path)).collect()
    }

    /// Follows `crate`, `super`, imports and re-exports. A glob may stand for many items, and another crate's path for none.
    pub fn resolve(&self, module: &[String], path: &[String]) -> Vec<ItemPath> {
        self.follow(module, path, &mut Vec::new())
    }

    /// `trail` has the names that are being looked up, so that globs which import each other end.
    fn follow(&self, module: &[String], path: &[String], trail: &mut Vec<ItemPath>) -> Vec<ItemPath> {
        let Some((name, rest)) = path.split_first() else { return vec![module.to_vec()] };
        let child = [module, &path[..1]].concat();
        match name.as_str() {
            "crate" => return self.follow(&[], rest, trail),
            "super" => return self.follow(&module[..module.len() - 1], rest, trail),
            "self" => return self.follow(module, rest, trail),
            _ if self.0.contains_key(&child) => return self.follow(&child, rest, trail),
            _ => {}
        }
        let Some(file) = self.0.get(module).filter(|_| !trail.contains(&child)) else { return Vec::new() };
        trail.push(child.clone());
        let mut found = Vec::from_iter((name == "*" || file.items.contains(name)).then_some(child));
        for (imported, alias) in &file.imports {
            if alias == name || name == "*" {
                found.extend(self.follow(module, &[imported, rest].concat(), trail));
            } else if alias == "*" {
                found.extend(self.follow(module, &[&imported[..imported.len() - 1], path].concat(), trail));
            }
        }
        trail.pop();
        found
    }
}

impl SourceFile {
    fn scan(&mut self, tokens: TokenStream) {
        let tokens = Vec::from_iter(tokens);
        let mut at = 0;
        while let Some(token) = tokens.get(at) {
            let rest = &tokens[at + 1..];
            match token {
                TokenTree::Group(group) => self.scan(group.stream()),
                TokenTree::Ident(word) if word == "use" => drop(read_paths(rest, &[], &mut self.imports)),
                TokenTree::Ident(word) if word == "impl" => self.extended_types.extend(extended_type(rest)),
                TokenTree::Ident(word)
                    if ["struct", "enum", "trait", "type", "fn", "const", "static"].iter().any(|item| word == item) =>
                {
                    self.items.extend(rest.first().map(ToString::to_string));
                }
                TokenTree::Ident(_) if starts_with_colons(rest) => {
                    at += read_paths(&tokens[at..], &[], &mut self.paths) - 1
                }
                _ => {}
            }
            at += 1;
        }
    }
}

/// Reads `a::b`, `a::*` or `a::{b as c, d::e}` into `paths`. Returns how many tokens that took.
fn read_paths(tokens: &[TokenTree], prefix: &[String], paths: &mut Vec<(ItemPath, String)>) -> usize {
    match tokens {
        [TokenTree::Group(list), ..] => {
            for item in Vec::from_iter(list.stream()).split(|token| is(token, ",")) {
                read_paths(item, prefix, paths);
            }
            1
        }
        [name, rest @ ..] => {
            let mut path = prefix.to_vec();
            path.extend((!is(name, "self") || prefix.is_empty()).then(|| name.to_string()));
            if starts_with_colons(rest) && rest.get(2).is_some_and(|next| !is(next, "<")) {
                return 3 + read_paths(&rest[2..], &path, paths);
            }
            let alias = match rest {
                [word, alias, ..] if is(word, "as") => alias.to_string(),
                _ => path[path.len() - 1].clone(),
            };
            paths.push((path, alias));
            1
        }
        [] => 0,
    }
}

/// The type in `impl<…> Type<…> {`, given what follows `impl`. `None` for a trait's impl or an `impl Trait` type.
fn extended_type(tokens: &[TokenTree]) -> Option<ItemPath> {
    let is_block =
        |token: &TokenTree| matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace);
    let header = &tokens[..tokens.iter().position(is_block)?];
    let mut depth = 0;
    let start = header.iter().position(|token| {
        depth += i32::from(is(token, "<")) - i32::from(is(token, ">"));
        depth == 0 && !is(token, ">")
    })?;
    let mut paths = Vec::new();
    read_paths(&header[start..], &[], &mut paths);
    // Only an impl's block has functions at its top.
    let TokenTree::Group(block) = &tokens[header.len()] else { return None };
    let has_methods = block.stream().into_iter().any(|token| is(&token, "fn"));
    paths.pop().filter(|_| has_methods && !header.iter().any(|token| is(token, "for"))).map(|(path, _)| path)
}

fn starts_with_colons(tokens: &[TokenTree]) -> bool {
    matches!(tokens, [first, second, ..] if is(first, ":") && is(second, ":"))
}

fn is(token: &TokenTree, text: &str) -> bool {
    !matches!(token, TokenTree::Group(_)) && token.to_string() == text
}
