//! Reads a crate's files, and finds out which file each path in them leads to.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Item, UseTree, Visibility};

/// The name under which a glob is imported.
const GLOB: &str = "*";

/// Files by their module's path, such as `crate::lint::read`. Test modules are left out.
pub struct Tree(pub BTreeMap<String, File>);

#[derive(Default)]
pub struct File {
    /// From the source folder.
    pub name: String,
    /// Every path in its code, and in each `use` that is not a re-export.
    pub paths: BTreeSet<String>,
    pub re_exports: BTreeSet<String>,
    pub inherent_impls: Vec<String>,
    pub public_types: Vec<String>,
    pub has_async: bool,
    items: BTreeSet<String>,
    /// Each imported name, with its path.
    imports: Vec<(String, String)>,
    children: Vec<String>,
    /// How many inline modules the visitor is inside.
    depth: usize,
}

/// Where a path leads. Modules are given by their paths.
pub enum Target {
    Module(String),
    /// A re-export makes the two differ.
    Item {
        named_in: String,
        defined_in: String,
    },
    /// Another crate's item with its path in full, or a local name.
    Foreign(String),
}

impl Tree {
    pub fn read(folder: &Path) -> Tree {
        let mut files = BTreeMap::new();
        let mut pending = vec![("crate".to_owned(), "lib".to_owned()), ("main".to_owned(), "main".to_owned())];
        while let Some((module, stem)) = pending.pop() {
            let names = [format!("{stem}.rs"), format!("{stem}/mod.rs")];
            let name = names.into_iter().find(|name| folder.join(name).is_file()).expect(&module);
            let syntax = syn::parse_file(&std::fs::read_to_string(folder.join(&name)).expect(&name)).expect(&name);
            let mut file = File { name, ..File::default() };
            file.visit_file(&syntax);
            for child in file.children.iter().map(|child| format!("{module}::{child}")) {
                let stem = child.trim_start_matches("crate::").replace("::", "/");
                pending.push((child, stem));
            }
            files.insert(module, file);
        }
        Tree(files)
    }

    pub fn resolve(&self, module: &str, path: &str) -> Target {
        self.follow(module, path, &mut Vec::new())
    }

    /// `open` holds the look-ups under way, since imports may lead back to themselves.
    fn follow(&self, start: &str, path: &str, open: &mut Vec<String>) -> Target {
        let (mut module, segments) = (start.to_owned(), path.split("::").collect::<Vec<_>>());
        for (index, &name) in segments.iter().enumerate() {
            let rest = &segments[index + 1..];
            module = match name {
                "crate" => name.into(),
                "self" => module,
                "super" => module.rsplit_once("::").map_or("crate", |(parent, _)| parent).into(),
                _ => match self.look_up(&module, name, rest.is_empty(), open) {
                    Some(Target::Module(inner)) => inner,
                    Some(Target::Item { defined_in, .. }) => return Target::Item { named_in: module, defined_in },
                    Some(Target::Foreign(head)) => return Target::Foreign([&[&*head], rest].concat().join("::")),
                    None if index == 0 => return Target::Foreign(path.into()),
                    // A macro defines it.
                    None => return Target::Item { named_in: module.clone(), defined_in: module },
                },
            };
        }
        Target::Module(module)
    }

    fn look_up(&self, module: &str, name: &str, is_last: bool, open: &mut Vec<String>) -> Option<Target> {
        let (file, full) = (&self.0[module], format!("{module}::{name}"));
        let child = self.0.contains_key(&full).then(|| Target::Module(full.clone()));
        // A function may share its name with a module, but only the module has anything inside it.
        if child.is_some() && !is_last || open.contains(&full) {
            return child;
        }
        if file.items.contains(name) {
            return Some(Target::Item { named_in: module.into(), defined_in: module.into() });
        }
        open.push(full);
        let imported = |wanted| file.imports.iter().filter(move |(name, _)| name == wanted).map(|(_, path)| path);
        let found = imported(name).next().map(|path| self.follow(module, path, open)).or(child).or_else(|| {
            imported(GLOB).find_map(|path| match self.follow(module, path, open) {
                Target::Module(source) => self.look_up(&source, name, is_last, open),
                _ => None,
            })
        });
        open.pop();
        found
    }
}

impl File {
    /// The path as it would be written outside any inline module.
    fn spelt(&self, segments: &[String]) -> String {
        let inner = segments.iter().take(self.depth).take_while(|segment| *segment == "super").count();
        if inner == segments.len() { "self".into() } else { segments[inner..].join("::") }
    }

    fn import(&mut self, tree: &UseTree, prefix: &[String], is_re_export: bool) {
        let with = |ident: &syn::Ident| [prefix, &[ident.to_string()][..usize::from(ident != "self")]].concat();
        let (alias, segments) = match tree {
            UseTree::Path(it) if prefix.is_empty() => {
                return self.import(&it.tree, &[it.ident.to_string()], is_re_export);
            }
            UseTree::Path(it) => return self.import(&it.tree, &with(&it.ident), is_re_export),
            UseTree::Group(it) => return it.items.iter().for_each(|tree| self.import(tree, prefix, is_re_export)),
            UseTree::Name(it) => (None, with(&it.ident)),
            UseTree::Rename(it) => (Some(it.rename.to_string()), with(&it.ident)),
            UseTree::Glob(_) => (Some(GLOB.into()), prefix.to_vec()),
        };
        let path = self.spelt(&segments);
        self.imports.extend(alias.or(segments.last().cloned()).map(|name| (name, path.clone())));
        if is_re_export { &mut self.re_exports } else { &mut self.paths }.insert(path);
    }
}

fn segments(path: &syn::Path) -> Vec<String> {
    path.segments.iter().map(|segment| segment.ident.to_string()).collect()
}

fn is_for_tests(attribute: &syn::Attribute) -> bool {
    attribute.meta.require_list().is_ok_and(|list| list.path.is_ident("cfg") && list.tokens.to_string() == "test")
}

impl Visit<'_> for File {
    fn visit_item(&mut self, item: &Item) {
        use syn::{ItemConst, ItemEnum, ItemStatic, ItemStruct, ItemTrait, ItemType};
        let is_public = |visibility: &Visibility| !matches!(visibility, Visibility::Inherited);
        match item {
            Item::Mod(it) if it.attrs.iter().any(is_for_tests) => return,
            Item::Mod(it) if it.content.is_none() => self.children.push(it.ident.to_string()),
            Item::Use(it) => self.import(&it.tree, &[], is_public(&it.vis)),
            Item::Struct(ItemStruct { vis, ident, .. })
            | Item::Enum(ItemEnum { vis, ident, .. })
            | Item::Trait(ItemTrait { vis, ident, .. }) => {
                self.items.insert(ident.to_string());
                self.public_types.extend(is_public(vis).then(|| ident.to_string()));
            }
            Item::Const(ItemConst { ident, .. })
            | Item::Static(ItemStatic { ident, .. })
            | Item::Type(ItemType { ident, .. })
            | Item::Mod(syn::ItemMod { ident, .. })
            | Item::Fn(syn::ItemFn { sig: syn::Signature { ident, .. }, .. }) => {
                self.items.insert(ident.to_string());
            }
            Item::Impl(it) if it.trait_.is_none() => {
                if let syn::Type::Path(own) = &*it.self_ty {
                    self.inherent_impls.push(self.spelt(&segments(&own.path)));
                }
            }
            _ => {}
        }
        let step = usize::from(matches!(item, Item::Mod(_)));
        self.depth += step;
        visit::visit_item(self, item);
        self.depth -= step;
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.paths.insert(self.spelt(&segments(path)));
        visit::visit_path(self, path);
    }

    /// `pub(super)` imports nothing.
    fn visit_visibility(&mut self, _: &Visibility) {}

    fn visit_signature(&mut self, signature: &syn::Signature) {
        self.has_async |= signature.asyncness.is_some();
        visit::visit_signature(self, signature);
    }

    fn visit_expr(&mut self, expr: &syn::Expr) {
        use syn::{Expr, ExprClosure};
        self.has_async |= matches!(expr, Expr::Async(_) | Expr::Closure(ExprClosure { asyncness: Some(_), .. }));
        visit::visit_expr(self, expr);
    }

    /// The arguments of macros and attributes have no fixed grammar, so paths are picked out of their tokens.
    fn visit_token_stream(&mut self, tokens: &TokenStream) {
        let mut text = String::new();
        for token in tokens.clone() {
            match token {
                TokenTree::Ident(ident) if text.ends_with("::") => text += &ident.to_string(),
                TokenTree::Ident(ident) => text += &format!(" {ident}"),
                TokenTree::Punct(mark) if mark.as_char() == ':' => text.push(':'),
                TokenTree::Group(group) => {
                    self.visit_token_stream(&group.stream());
                    text.push(' ');
                }
                _ => text.push(' '),
            }
        }
        for word in text.split(' ').filter(|word| word.contains("::")) {
            let segments: Vec<_> = word.trim_matches(':').split("::").map(String::from).collect();
            self.paths.insert(self.spelt(&segments));
        }
    }
}
