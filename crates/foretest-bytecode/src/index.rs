//! Questions about the classes of one class path.

use std::borrow::Borrow;
use std::hash::Hash;
use std::sync::{Arc, Mutex, PoisonError};

use foretest_core::{Fingerprint, Fingerprinter, Input, Narrowed};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::folding::{Fold, Identity, Part};
use crate::summary::{Role, flags};
use crate::{ClassSummary, LibraryClass, dispatch};

/// Finds the project's own classes. Those of libraries and the JDK are not found.
pub trait ClassSource: Send + Sync {
    /// The class with this internal name.
    fn class(&self, name: &str) -> Option<Arc<ClassSummary>>;

    /// A class of the JDK or of a jar. One that is not found may declare anything.
    #[doc(hidden)]
    fn library_class(&self, _name: &str) -> Option<Arc<LibraryClass>> {
        None
    }
}

impl FromIterator<ClassSummary> for ClassIndex {
    /// An index of classes that are all at hand. Of two with one name, the later counts.
    fn from_iter<I: IntoIterator<Item = ClassSummary>>(classes: I) -> Self {
        struct Loaded(FxHashMap<String, Arc<ClassSummary>>);
        impl ClassSource for Loaded {
            fn class(&self, name: &str) -> Option<Arc<ClassSummary>> {
                self.0.get(name).cloned()
            }
        }
        Self::new(Arc::new(Loaded(
            classes.into_iter().map(|class| (class.name.clone(), class.into())).collect(),
        )))
    }
}

/// One state of a project's classes. It reads a class when first asked about it, and remembers.
///
/// A *raw* name is one in a class file. A *folded* name lasts from one compilation to the next.
pub struct ClassIndex {
    source: Arc<dyn ClassSource>,
    summaries: Memo<String, Option<Arc<ClassSummary>>>,
    lineages: Memo<String, Arc<[Arc<ClassSummary>]>>,
    /// For each named class, the method that each of its lambdas and local classes belongs to.
    owners: Memo<String, Arc<FxHashMap<Identity, Input>>>,
    fingerprints: Memo<Input, Fingerprint>,
}

impl ClassIndex {
    /// An index that has read nothing yet.
    pub fn new(source: Arc<dyn ClassSource>) -> Self {
        Self {
            source,
            summaries: Memo::new(),
            lineages: Memo::new(),
            owners: Memo::new(),
            fingerprints: Memo::new(),
        }
    }

    /// The project class with this raw name.
    pub fn summary(&self, raw_class: &str) -> Option<Arc<ClassSummary>> {
        self.summaries.get(raw_class, || self.source.class(raw_class))
    }

    /// The fingerprint of a bytecode input. It is absent for one that is gone, or is no bytecode.
    pub fn fingerprint(&self, input: &Input) -> Fingerprint {
        self.fingerprints.get(input, || self.compute_fingerprint(input).unwrap_or(Fingerprint::ABSENT))
    }

    /// The input whose fingerprint covers a raw method, given by name and descriptor.
    ///
    /// There is none for a method outside the project, or for an accessor or a switch map, which
    /// count as part of each method that uses them.
    pub fn fold_method(&self, raw_class: &str, raw_method: &str) -> Option<Input> {
        let part = Part::named(self.summary(raw_class)?, raw_method)?;
        let class = &part.class;
        match part.method()?.role() {
            Role::Accessor => return None,
            Role::Named if !class.is_local() => return Some(Input::method(raw_class, raw_method)),
            _ if class.flags & flags::SYNTHETIC != 0 && !class.switch_slots.is_empty() => return None,
            _ => {}
        }
        let host = self.host(class.clone());
        let owner = self.owners(&host).get(&part.identity()).cloned();
        // No code names this part, so it was reached by reflection.
        Some(owner.unwrap_or_else(|| Input::WholeClass(host.name.clone())))
    }

    /// The named class that holds an anonymous or local class. Any other class is its own answer.
    pub fn fold_class(&self, raw_class: &str) -> String {
        self.summary(raw_class).map_or_else(|| raw_class.to_owned(), |class| self.host(class).name.clone())
    }

    /// All the project classes and interfaces above a class, superclasses first.
    pub fn supertypes(&self, class: &str) -> Vec<String> {
        self.lineage(class).iter().skip(1).map(|supertype| supertype.name.clone()).collect()
    }

    /// The folded inputs that cover a class's methods, sorted.
    pub fn methods(&self, class: &str) -> Vec<Input> {
        let summary = self.summary(class).unwrap_or_default();
        let mut methods: Vec<_> =
            summary.raw_methods().filter_map(|key| self.fold_method(class, key)).collect();
        methods.sort_unstable();
        methods.dedup();
        methods
    }

    /// How many instructions a method has, with its lambdas and local classes.
    pub fn instructions(&self, method: &Input) -> Option<u32> {
        let fold = self.fold(method)?;
        Some(fold.parts().iter().filter_map(Part::method).map(|method| method.instructions).sum())
    }

    pub(crate) fn library_class(&self, name: &str) -> Option<Arc<LibraryClass>> {
        self.source.library_class(name)
    }

    pub(crate) fn fold(&self, method: &Input) -> Option<Fold<'_>> {
        let Input::Method { class, method } = method else { return None };
        Some(Fold::of(self, Part::named(self.summary(class)?, method)?))
    }

    /// A class and its project supertypes, superclasses before interfaces. Empty for a library's.
    pub(crate) fn lineage(&self, class: &str) -> Arc<[Arc<ClassSummary>]> {
        self.lineages.get(class, || {
            let mut lineage =
                self.closure(class, |class| class.supertypes.iter().map(String::as_str).collect());
            if let Some((_, supertypes)) = lineage.split_first_mut() {
                supertypes.sort_by_key(|supertype| supertype.flags & flags::INTERFACE != 0);
            }
            lineage.into()
        })
    }

    /// The project classes that `next` leads to from `start`, nearest first, `start` among them.
    pub(crate) fn closure(
        &self,
        start: &str,
        next: impl Fn(&ClassSummary) -> Vec<&str>,
    ) -> Vec<Arc<ClassSummary>> {
        let mut found: Vec<_> = self.summary(start).into_iter().collect();
        let mut seen = FxHashSet::from_iter([start.to_owned()]);
        let mut done = 0;
        while let Some(class) = found.get(done).cloned() {
            let unseen = next(&class).into_iter().filter(|&name| seen.insert(name.to_owned()));
            found.extend(unseen.filter_map(|name| self.summary(name)));
            done += 1;
        }
        found
    }

    fn host(&self, mut class: Arc<ClassSummary>) -> Arc<ClassSummary> {
        while class.is_local() {
            // Names grow inwards, which also ends the walk in a damaged file that encloses itself.
            let outer = class.outer.as_deref().and_then(|outer| self.summary(outer));
            match outer.filter(|outer| outer.name.len() < class.name.len()) {
                Some(outer) => class = outer,
                None => break,
            }
        }
        class
    }

    fn owners(&self, host: &Arc<ClassSummary>) -> Arc<FxHashMap<Identity, Input>> {
        self.owners.get(host.name(), || {
            let mut owners = FxHashMap::default();
            let named = host.methods.iter().filter(|method| method.role() == Role::Named && !host.is_local());
            // The method that deserialises lambdas names them all, so it has the last claim.
            let (made_up, written): (Vec<_>, Vec<_>) =
                named.partition(|method| method.flags & flags::SYNTHETIC != 0);
            for method in written.into_iter().chain(made_up).filter(|method| !method.content.links.is_empty())
            {
                let owner = Input::method(host.name(), &method.key);
                for part in self.fold(&owner).iter().flat_map(Fold::parts) {
                    owners.entry(part.identity()).or_insert_with(|| owner.clone());
                }
            }
            Arc::new(owners)
        })
    }

    fn compute_fingerprint(&self, input: &Input) -> Option<Fingerprint> {
        let class = self.summary(input.class()?)?;
        match input {
            Input::Method { .. } => Some(self.fold(input)?.fingerprint()),
            Input::Field { field, .. } => match Narrowed::of(input) {
                Some(Narrowed::Annotated(name)) => Some(self.annotated_fingerprint(name)),
                Some(Narrowed::BesideTests(name)) => {
                    Some(self.sum_as_reflected(name, |class| class.beside_tests))
                }
                Some(Narrowed::Declaration { method, .. }) => Some(class.method(method)?.declaration),
                Some(_) => Some(self.members_fingerprint(&class.name)),
                None => field_fingerprint(&class, field),
            },
            Input::Class(name) => Some(dispatch::fingerprint(&self.lineage(name), self)),
            Input::Members(name) => Some(self.members_fingerprint(name)),
            Input::WholeClass(_) => Some(self.whole_fingerprint(class)),
            _ => None,
        }
    }

    /// Reflection also shows inherited members, and the defaults and annotations of annotations.
    pub(crate) fn seen_by_reflection(&self, class: &str) -> Vec<Arc<ClassSummary>> {
        self.closure(class, |class| {
            let annotations = class.annotation_types.iter().map(|&name| class.text(name));
            class.supertypes.iter().map(String::as_str).chain(annotations).collect()
        })
    }

    fn members_fingerprint(&self, class: &str) -> Fingerprint {
        self.sum_as_reflected(class, |class| class.members.fingerprint)
    }

    fn whole_fingerprint(&self, class: Arc<ClassSummary>) -> Fingerprint {
        let inside =
            self.closure(&class.name, |class| class.numbered_classes.iter().map(String::as_str).collect());
        let mut hash = Fingerprinter::default();
        hash.add_number(self.fingerprint(&Input::Class(class.name.clone())).0);
        let mut fold = Fold::of(self, Part::class(class));
        for local in inside.into_iter().filter(|local| local.switch_slots.is_empty()) {
            fold.add(Part::class(local));
        }
        for part in fold.parts().iter().filter(|part| part.method().is_none()) {
            hash.add_number(part.class.file_only.0);
        }
        hash.add_number(fold.fingerprint().0).finish()
    }
}

fn field_fingerprint(class: &ClassSummary, name: &str) -> Option<Fingerprint> {
    let field = class.fields.iter().find(|field| field.name == name)?;
    let mut hash = Fingerprinter::default();
    hash.add(class.text(field.descriptor)).add_number(field.flags.into());
    Some(hash.add_number(field.constant.unwrap_or_default().0).finish())
}

/// Remembered answers. They are computed outside the lock, and the first to be stored stays.
struct Memo<K, V>(Mutex<FxHashMap<K, V>>);

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    fn new() -> Self {
        Self(Mutex::default())
    }

    fn get<Q>(&self, key: &Q, compute: impl FnOnce() -> V) -> V
    where
        Q: Hash + Eq + ToOwned<Owned = K> + ?Sized,
        K: Borrow<Q>,
    {
        let answers = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(answer) = answers().get(key) {
            return answer.clone();
        }
        let answer = compute();
        answers().entry(key.to_owned()).or_insert(answer).clone()
    }
}
