//! What each of the agent's observations implies, as nodes and edges of the graph.

use std::sync::Arc;

use foretest_bytecode::ClassIndex;
use foretest_core::{Input, Narrowed, Remark, ScanFilter};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::READ_BY_THE_JVM;
use crate::graph::{Graph, Key, NodeId, Role};
use crate::test_classes::TestClasses;
use crate::untracked::Untracked;
use crate::wire::{Kind, Observation, ObservationId, Package};

const INITIALISER: &str = "<clinit>()V";

pub(crate) struct GraphBuilder {
    pub(crate) graph: Graph,
    pub(crate) untracked: Untracked,
    pub(crate) classes: Arc<ClassIndex>,
    pub(crate) test_classes: TestClasses,
    /// The base names of the resource bundles asked for, and the resources and classes seen.
    bundles: Vec<(String, NodeId)>,
    bundle_parts: Vec<(String, NodeId)>,
    /// The classes whose methods a proxy or a mock may answer.
    proxied: FxHashSet<String>,
    /// For each other class, the `Method` nodes that call it, each with the method that it names.
    callers: FxHashMap<String, Vec<(NodeId, String)>>,
}

impl GraphBuilder {
    pub(crate) fn new(classes: Arc<ClassIndex>, untracked: Untracked) -> Self {
        let mut graph = Graph::default();
        let variables = READ_BY_THE_JVM.map(|name| Input::Environment(name.into()));
        let inputs = [Input::Launch].into_iter().chain(variables).chain(untracked.input());
        let inputs: Vec<_> = inputs.map(|input| graph.input(input)).collect();
        let always = graph.node(Key::Always);
        graph.define(always, inputs);
        Self {
            graph,
            untracked,
            classes,
            test_classes: TestClasses::default(),
            bundles: Vec::new(),
            bundle_parts: Vec::new(),
            proxied: FxHashSet::default(),
            callers: FxHashMap::default(),
        }
    }

    /// The node that stands for an observation which has just happened for the first time.
    pub(crate) fn of(&mut self, id: ObservationId, observation: &Observation) -> NodeId {
        let name = observation.name.clone();
        if self.untracked.hides(observation.kind) {
            return self.graph.node(Key::Hidden);
        }
        match observation.kind {
            Kind::Method => self.method(observation),
            Kind::State => self.graph.node(Key::State(name, observation.detail.clone())),
            Kind::Scopes | Kind::Group => self.graph.node(Key::Author(id)),
            Kind::Fills => self.with_region(Key::Author(id)),
            Kind::LoadedClass => self.loaded(observation),
            Kind::WantedClass => self.wanted(name),
            Kind::Reflection | Kind::LibraryReflection => {
                let reflected = match observation.detail.as_str() {
                    "annotated" => self.partly_reflected(&name, Narrowed::Annotated(&name)),
                    "proxied" => {
                        self.note_proxied(&name);
                        self.partly_reflected(&name, Narrowed::Annotated(&name))
                    }
                    "for context" => self.partly_reflected(&name, Narrowed::MembersForContext(&name)),
                    _ => self.reflected(&name),
                };
                let touched = self.touched(&name);
                if observation.kind == Kind::Reflection {
                    self.test_classes.note_reflection_by_project(&name);
                }
                if observation.belongs_to_tests() {
                    self.graph[reflected].test_class = Some(touched);
                }
                // Libraries keep what they learn, and so do not ask again for a later test.
                if observation.kind == Kind::LibraryReflection {
                    self.graph.link(touched, reflected);
                }
                reflected
            }
            Kind::ClassMetadata
                if observation.detail == "annotated" && self.classes.fold_class(&name) == name =>
            {
                self.graph.input(Narrowed::Annotated(&name).input())
            }
            Kind::ClassMetadata => self.graph.input(Input::Members(self.classes.fold_class(&name))),
            Kind::ClassFile | Kind::Uninstrumented => self.whole_class(&name, observation.kind),
            Kind::Resource => {
                let resource = self.graph.input(Input::Resource(name.clone()));
                if name.ends_with(".properties") || name.ends_with(".xml") {
                    self.add_bundle_part(name, resource);
                }
                resource
            }
            Kind::ResourceListing => self.graph.input(Input::ResourceListing(name)),
            Kind::Bundle => self.bundle(name),
            Kind::File => self.graph.input(Input::File(name)),
            Kind::Listing => self.graph.input(Input::Listing(name)),
            Kind::Presence => self.graph.input(Input::Presence(name)),
            Kind::WrittenFile => self.graph.node(Key::WrittenFile(name)),
            Kind::LeftoverFile => {
                let (file, everything) =
                    (self.graph.node(Key::Leftover(name)), self.graph.input(Input::Everything));
                self.graph.link(file, everything);
                file
            }
            Kind::Jar => self.used_jar(name),
            Kind::LibraryPackage => {
                self.graph.node(Key::UsedPackage(observation.packages.first().copied().unwrap_or_default()))
            }
            Kind::Environment => self.graph.input(Input::Environment(name)),
            Kind::WholeEnvironment => self.graph.input(Input::WholeEnvironment),
            Kind::SpringContext => self.with_region(Key::SpringContext(name)),
            Kind::Unseen => {
                let (unseen, effect) =
                    (self.graph.node(Key::Unseen(name)), self.graph.input(Remark::OutsideEffect.input()));
                self.graph.link(unseen, effect);
                unseen
            }
            Kind::Scan => self.graph.input(
                Narrowed::Scan { folder: &name, filter: ScanFilter::parse(&observation.detail) }.input(),
            ),
            Kind::Properties if observation.detail.is_empty() => {
                self.graph.input(Narrowed::PropertyKeys(&name).input())
            }
            Kind::Properties => self
                .graph
                .input(Narrowed::PropertyValues { resource: &name, key: &observation.detail }.input()),
            Kind::ContextStart => self.graph.input(Remark::Context(observation.context_start()).input()),

            Kind::OutsideEffect => self.graph.input(Remark::OutsideEffect.input()),
        }
    }

    /// What a test, or a container of tests, depends on by being in `class`.
    pub(crate) fn test_class(&mut self, class: &str) -> Vec<NodeId> {
        let enclosing = class.match_indices('$').map(|(end, _)| &class[..end]);
        let classes: Vec<_> =
            enclosing.filter(|outer| self.classes.summary(outer).is_some()).chain([class]).collect();
        classes.into_iter().map(|class| self.reflected(class)).collect()
    }

    /// The `Touched` nodes of a class and of its supertypes.
    pub(crate) fn lineage(&mut self, class: &str) -> Vec<NodeId> {
        let supertypes = self.classes.supertypes(class);
        supertypes.iter().map(String::as_str).chain([class]).map(|class| self.touched(class)).collect()
    }

    pub(crate) fn jar_defines(&mut self, jar: NodeId, package: Package) {
        let Some(named_jar) = self.named_jar(jar) else { return };
        let (named, used) = self.package(package);
        self.graph.link(used, jar);
        self.graph.link(named, named_jar);
        self.graph.link(named_jar, named);
    }

    pub(crate) fn jar_mentions(&mut self, jar: NodeId, package: Package) {
        let Some(named_jar) = self.named_jar(jar) else { return };
        let (named, used) = self.package(package);
        self.graph.link(jar, used);
        self.graph.link(named_jar, named);
    }

    /// The `NamedPackage` and `UsedPackage` nodes.
    pub(crate) fn package(&mut self, package: Package) -> (NodeId, NodeId) {
        let (named, is_new) = self.graph.intern(Key::NamedPackage(package));
        let used = self.graph.node(Key::UsedPackage(package));
        if is_new {
            self.graph.define(named, [used]);
        }
        (named, used)
    }

    fn named_jar(&mut self, used_jar: NodeId) -> Option<NodeId> {
        let Key::UsedJar(name) = self.graph[used_jar].key.clone() else { return None };
        Some(self.graph.node(Key::NamedJar(name)))
    }

    fn used_jar(&mut self, name: String) -> NodeId {
        let (jar, input) = (self.graph.node(Key::UsedJar(name.clone())), self.graph.input(Input::Jar(name)));
        self.graph.link(jar, input);
        jar
    }

    fn method(&mut self, observation: &Observation) -> NodeId {
        let (class, name) = (observation.name.as_str(), observation.detail.as_str());
        let method = self.code(class, name);
        for &package in &observation.packages {
            let (named, _) = self.package(package);
            self.graph.link(method, named);
        }
        if name.starts_with("<init>") {
            let constructed = self.graph.node(Key::Constructed(class.into()));
            self.graph[method].role = Role::Constructor(constructed);
            self.graph.link(method, constructed);
        } else if observation.needs_instance() {
            self.graph[method].role = Role::InstanceMethod(self.graph.node(Key::Constructed(class.into())));
        } else if name.starts_with("suite()Ljunit/framework/") {
            self.graph[method].role = Role::Suite;
        }
        if observation.belongs_to_tests() {
            self.graph[method].test_class = Some(self.touched(class));
        }
        if name == INITIALISER && !self.untracked.initialisers {
            let initialised = self.initialised(class);
            self.graph.link(initialised, method);
        }
        if observation.is_detached() {
            let region = self.graph.node(Key::Region(method));
            self.graph.link(method, region);
        }
        if name.starts_with("getContents()") {
            self.add_bundle_part(class.into(), method);
        }
        method
    }

    /// A method, with all that its code names.
    fn code(&mut self, class: &str, name: &str) -> NodeId {
        let (method, is_new) = self.graph.intern(Key::Method(class.into(), name.into()));
        if !is_new {
            return method;
        }
        let folded = self.classes.fold_method(class, name).map(|input| self.graph.input(input));
        let mut implied = vec![self.touched(class), self.initialised(class)];
        implied.extend(folded);
        let uses = self.classes.uses(class, name);
        implied.extend(uses.classes.iter().map(|class| self.touched(class)));
        implied.extend(uses.initialises.iter().map(|class| self.initialised(class)));
        let declarations = uses.reads.union(&uses.writes).filter_map(|field| field.input());
        implied.extend(declarations.map(|input| self.graph.input(input)));
        self.graph.define(method, implied);
        self.graph[method].counts_for = folded;
        for call in uses.calls {
            if let Input::Method { class, method: called } = call {
                self.note_call(method, class, called);
            }
        }
        method
    }

    fn loaded(&mut self, observation: &Observation) -> NodeId {
        let class = &observation.name;
        let (loaded, touched) = (self.graph.node(Key::Loaded(class.clone())), self.touched(class));
        self.graph.link(loaded, touched);
        for &package in &observation.packages {
            let (named, _) = self.package(package);
            self.graph.link(touched, named);
        }
        if observation.belongs_to_tests() {
            for id in [loaded, self.wanted(class.clone())] {
                self.graph[id].test_class = Some(touched);
            }
        }
        loaded
    }

    fn wanted(&mut self, class: String) -> NodeId {
        let (wanted, is_new) = self.graph.intern(Key::Wanted(class.clone()));
        if is_new {
            let implied = [self.touched(&class), self.initialised(&class)];
            self.graph.define(wanted, implied);
            if self.classes.summary(&class).is_none() {
                // It may also turn up in a jar.
                let file = self.graph.input(Input::Resource(format!("{class}.class")));
                self.graph.define(wanted, [file]);
                self.add_bundle_part(class, wanted);
            }
        }
        wanted
    }

    fn whole_class(&mut self, class: &str, kind: Kind) -> NodeId {
        let whole = self.graph.input(Input::WholeClass(self.classes.fold_class(class)));
        if kind == Kind::Uninstrumented {
            let summary = self.classes.summary(class).unwrap_or_default();
            for method in summary.raw_methods() {
                let code = self.code(class, method);
                self.graph.link(whole, code);
            }
        }
        whole
    }

    fn touched(&mut self, class: &str) -> NodeId {
        let (touched, is_new) = self.graph.intern(Key::Touched(class.into()));
        if is_new {
            let supertypes = self.classes.supertypes(class);
            let mut implied: Vec<_> = supertypes.iter().map(|supertype| self.touched(supertype)).collect();
            if !self.untracked.dispatch {
                implied.push(self.graph.input(Input::Class(self.classes.fold_class(class))));
            }
            self.graph.define(touched, implied);
        }
        touched
    }

    fn initialised(&mut self, class: &str) -> NodeId {
        let (initialised, is_new) = self.graph.intern(Key::Initialised(class.into()));
        if is_new {
            let supertypes = self.classes.supertypes(class);
            let implied: Vec<_> = supertypes.iter().map(|supertype| self.initialised(supertype)).collect();
            self.graph.define(initialised, implied);
        }
        initialised
    }

    /// Reflection also reads static fields and enum constants, without a trace in any method.
    fn reflected(&mut self, class: &str) -> NodeId {
        let (reflected, is_new) = self.graph.intern(Key::Reflected(class.into()));
        if is_new {
            let named = self.classes.fold_class(class);
            // The members of a local class are part of the method that holds it.
            let inputs =
                if named == class { vec![Input::Members(named)] } else { self.classes.methods(class) };
            let mut implied = vec![self.touched(class), self.initialised(class)];
            implied.extend(inputs.into_iter().map(|input| self.graph.input(input)));
            self.graph.define(reflected, implied);
        }
        reflected
    }

    /// A proxy answers by the method's declaration, such as the exceptions that it allows, and may never enter it.
    fn note_call(&mut self, caller: NodeId, class: String, method: String) {
        if self.proxied.contains(&class) {
            let declaration =
                self.graph.input(Narrowed::Declaration { class: &class, method: &method }.input());
            self.graph.link(caller, declaration);
        } else {
            self.callers.entry(class).or_default().push((caller, method));
        }
    }

    fn note_proxied(&mut self, class: &str) {
        for class in self.classes.supertypes(class).into_iter().chain([class.to_owned()]) {
            self.proxied.insert(class.clone());
            for (caller, method) in self.callers.remove(&class).unwrap_or_default() {
                self.note_call(caller, class.clone(), method);
            }
        }
    }

    fn partly_reflected(&mut self, class: &str, part: Narrowed<'_>) -> NodeId {
        if self.classes.fold_class(class) != class {
            return self.reflected(class);
        }
        let input = self.graph.input(part.input());
        let (reflected, is_new) = self.graph.intern(Key::PartlyReflected(input));
        if is_new {
            let implied = [self.touched(class), self.initialised(class), input];
            self.graph.define(reflected, implied);
        }
        reflected
    }

    /// A node that implies all that is seen beneath it.
    fn with_region(&mut self, key: Key) -> NodeId {
        let node = self.graph.node(key);
        let region = self.graph.node(Key::Region(node));
        self.graph.link(node, region);
        node
    }

    /// The JDK keeps a bundle, so asking for it means all that was ever read under its name.
    fn bundle(&mut self, base: String) -> NodeId {
        let bundle = self.graph.node(Key::Bundle(base.clone()));
        for (_, part) in self.bundle_parts.iter().filter(|(name, _)| is_in_bundle(name, &base)) {
            self.graph.link(bundle, *part);
        }
        self.bundles.push((base, bundle));
        bundle
    }

    fn add_bundle_part(&mut self, name: String, part: NodeId) {
        for (_, bundle) in self.bundles.iter().filter(|(base, _)| is_in_bundle(&name, base)) {
            self.graph.link(*bundle, part);
        }
        self.bundle_parts.push((name, part));
    }
}

fn is_in_bundle(name: &str, base: &str) -> bool {
    name.strip_prefix(base).is_some_and(|rest| rest.is_empty() || rest.starts_with(['_', '.']))
}
