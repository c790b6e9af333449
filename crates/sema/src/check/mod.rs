//! The checker. It walks the declarations once, in order, as C++ does.

mod attribute;
mod builtin_call;
mod builtin_type;
mod call;
mod conversion;
mod deduction;
mod enumeration;
mod expression;
mod flow;
mod function;
mod initializer;
mod inline_spirv;
mod instance;
mod lookup;
mod member;
mod node;
mod operator;
mod payload;
mod place;
mod predefined;
mod record;
mod scope;
mod statement;
mod subobject;
mod suggestion;
mod switch;
mod template;
mod type_name;
mod variable;
mod vulkan;

use std::collections::VecDeque;

use bumpalo::Bump;
use cranelift_entity::{PrimaryMap, SecondaryMap};
use hlslc_source::{Diagnostic, Diagnostics, Loc, Names, Severity, Symbol};
use hlslc_syntax::ast::{self, Decl};
use rustc_hash::FxHashMap;

use self::function::PendingBody;
use self::record::RecordState;
use self::scope::{Entity, ScopeId, ScopeKind, Scopes};
use self::statement::Body;
use self::template::Templates;
use crate::builtins::Builtin;
use crate::options::{Options, WatchedOptions};
use crate::tree::{Expr, ExprKind, FunctionId, Program};
use crate::types::{Array, ArrayId, EnumId, Object, ObjectId, RecordId, Type};

/// Takes a shader's declarations in any number of parts. A clone goes on from the same point.
#[derive(Clone)]
pub struct Checker<'a> {
    program: Program<'a>,
    options: WatchedOptions,
    arena: &'a Bump,
    diagnostics: Diagnostics,
    scopes: Scopes<'a>,
    record_states: PrimaryMap<RecordId, RecordState>,
    enum_scopes: PrimaryMap<EnumId, ScopeId>,
    templates: Templates<'a>,
    /// Bodies not checked yet: of methods until their struct is complete, of template instances until they are called.
    pending_bodies: SecondaryMap<FunctionId, Option<PendingBody<'a>>>,
    needed_bodies: VecDeque<FunctionId>,
    /// The rows of each built-in method that has been named.
    methods: FxHashMap<Symbol, &'static [Builtin]>,
    body: Body<'a>,
    /// The `cbuffer` being declared, in [`Program::uniforms`].
    block: Option<usize>,
    /// While template arguments are tried, errors are not reported: this says whether there was one.
    trial: Option<bool>,
    /// Counts the calls and assignments seen, to tell whether an initialiser has any.
    side_effects: u32,
    /// Counts those of variables.
    initializers: u32,
    /// The variables that the current function hands on with a ray.
    traced_payloads: Vec<crate::tree::VariableId>,
}

impl<'a> Checker<'a> {
    pub fn new(options: &Options, arena: &'a Bump) -> Self {
        Checker {
            program: Program::default(),
            options: WatchedOptions::new(options),
            arena,
            diagnostics: Diagnostics::default(),
            scopes: Scopes::new(),
            record_states: PrimaryMap::new(),
            enum_scopes: PrimaryMap::new(),
            templates: Templates::default(),
            pending_bodies: SecondaryMap::new(),
            needed_bodies: VecDeque::new(),
            methods: FxHashMap::default(),
            body: Body::default(),
            block: None,
            trial: None,
            side_effects: 0,
            initializers: 0,
            traced_payloads: Vec::new(),
        }
    }

    /// Checks the next declarations, and puts their trees in `arena`.
    pub fn check(&mut self, declarations: &'a [Decl<'a>], names: &mut Names, arena: &'a Bump) {
        self.arena = arena;
        self.scopes.make_room(names.count());
        std::mem::swap(&mut self.program.names, names);
        self.declarations(declarations);
        self.scopes.release_room();
        std::mem::swap(&mut self.program.names, names);
    }

    /// Whether the check so far would have been the same under `options`.
    pub fn holds_under(&self, options: &Options) -> bool {
        self.options.agree_with(options)
    }

    /// Goes on under other options, which it [holds under](Self::holds_under).
    pub fn set_options(&mut self, options: &Options) {
        self.options.change_to(options);
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics.has_errors()
    }

    /// Checks what had to wait for the last declaration, and hands over all that was reported.
    pub fn finish(mut self, names: Names, diagnostics: &mut Diagnostics) -> Program<'a> {
        self.scopes.make_room(names.count());
        self.program.names = names;
        self.check_needed_bodies();
        diagnostics.append(self.diagnostics);
        self.program
    }

    fn declarations(&mut self, declarations: &'a [Decl<'a>]) {
        for &declaration in declarations {
            self.declaration(declaration);
        }
    }

    fn declaration(&mut self, declaration: Decl<'a>) {
        match declaration {
            Decl::Variables(variables) => self.variables(variables),
            Decl::Function(function) => self.function(function),
            Decl::Buffer(buffer) => self.buffer(buffer),
            Decl::Namespace(namespace) => self.namespace(namespace),
            Decl::Template(template) => self.template(template),
            Decl::Alias(alias) => {
                let ty = self.aliased_type(&alias.ty);
                self.alias_attributes(ty.ty, alias.attributes);
                self.declare(alias.name, Entity::Type(ty));
            }
            Decl::Using(path) => {
                if let Some(entity) = self.resolve(path) {
                    self.import(path.last.name, entity);
                }
            }
            Decl::UsingNamespace(path) => match self.resolve(path) {
                Some(Entity::Namespace(namespace)) => self.scopes.use_namespace(namespace),
                Some(_) => {
                    self.error(path.last.name.loc, format!("`{}` is not a namespace", self.text(path.last.name.symbol)))
                }
                None => {}
            },
            Decl::StaticAssert(args) => self.static_assertion(args),
        }
    }

    fn namespace(&mut self, namespace: &'a ast::Namespace<'a>) {
        let Some(name) = namespace.name else { return self.declarations(namespace.members) };
        if self.scopes.is_local() || self.scopes.kind() != ScopeKind::Namespace {
            return self.error(name.loc, "a namespace can only be declared at global scope or in another namespace");
        }
        let scope = match self.member_of(self.scopes.current, name.symbol) {
            Some(Entity::Namespace(scope)) => scope,
            _ => {
                let scope = self.new_scope(ScopeKind::Namespace, Some(name.symbol));
                self.declare(name, Entity::Namespace(scope));
                scope
            }
        };
        let outer = std::mem::replace(&mut self.scopes.current, scope);
        self.declarations(namespace.members);
        self.scopes.current = outer;
    }

    fn static_assertion(&mut self, args: &'a [ast::Expr<'a>]) {
        if self.integer_constant(&args[0]) == Some(0) {
            let reason =
                if let Some(ast::ExprKind::String(text)) = args.get(1).map(|arg| arg.kind) { text } else { "" };
            self.error(
                args[0].loc,
                format!("static assertion failed{}{reason}", if reason.is_empty() { "" } else { ": " }),
            );
        }
    }

    #[inline]
    fn alloc<T>(&self, node: T) -> &'a T {
        self.arena.alloc(node)
    }

    #[inline]
    fn slice<T: Copy>(&self, nodes: &[T]) -> &'a [T] {
        self.arena.alloc_slice_copy(nodes)
    }

    fn text(&self, symbol: Symbol) -> &str {
        &self.program.names[symbol]
    }

    fn describe(&self, ty: Type) -> String {
        self.program.describe(ty)
    }

    fn array_of(&mut self, element: Type, length: u32) -> Type {
        Type::Array(ArrayId(self.program.arrays.insert_full(Array { element, length }).0 as u32))
    }

    fn object_type(&mut self, object: Object) -> Type {
        Type::Object(ObjectId(self.program.objects.insert_full(object).0 as u32))
    }

    #[cold]
    fn report(&mut self, mut diagnostic: Diagnostic) {
        if let Some(has_failed) = &mut self.trial {
            *has_failed |= diagnostic.severity == Severity::Error;
            return;
        }
        if let Some(site) = self.templates.site {
            diagnostic = diagnostic.label(site, "in the template instance that is needed here");
        }
        self.diagnostics.report(diagnostic);
    }

    #[cold]
    fn error(&mut self, loc: Loc, message: impl Into<String>) {
        self.report(Diagnostic::error(loc, message));
    }

    #[cold]
    fn warn(&mut self, flag: &'static str, loc: Loc, message: impl Into<String>) {
        self.report(Diagnostic::warning(flag, loc, message));
    }

    /// Reports an error, and gives an expression that causes no more.
    #[cold]
    fn fail(&mut self, loc: Loc, message: impl Into<String>) -> Expr<'a> {
        self.error(loc, message);
        failed(loc)
    }
}

fn failed<'a>(loc: Loc) -> Expr<'a> {
    Expr { kind: ExprKind::Absent, ty: Type::Error, loc }
}
