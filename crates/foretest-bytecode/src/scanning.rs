//! What frameworks that go by annotations can see of a class, and which classes their scanners may pick.

use foretest_core::{Fingerprint, Fingerprinter, ScanFilter};
use rustc_hash::FxHashSet;

use crate::summary::flags;
use crate::{ClassIndex, ClassSummary, LibraryClass};

impl ClassIndex {
    /// Whether a scanner with this filter may pick the class. A class that cannot be read may be anything.
    #[doc(hidden)]
    pub fn may_be_picked(&self, class: &str, filter: ScanFilter<'_>) -> bool {
        let (wanted, follows_annotations) = match filter {
            ScanFilter::Suffix(suffix) => return format!("{class}.class").ends_with(suffix),
            ScanFilter::Annotation(annotation) | ScanFilter::Component(annotation) => (annotation, true),
            ScanFilter::Subtype(supertype) => (supertype, false),
        };
        let mut waiting = vec![class.to_owned()];
        let mut seen = FxHashSet::default();
        while let Some(name) = waiting.pop() {
            if name == wanted || (wanted.ends_with('/') && name.starts_with(wanted)) {
                return true;
            }
            // No class of the JDK has a framework's annotation, and annotations lead nowhere else there.
            let leads_nowhere = name.starts_with("java/") && !wanted.starts_with("java/");
            if leads_nowhere || !seen.insert(name.clone()) {
                continue;
            }
            let Some(found) = self.header(&name) else { return true };
            waiting.extend(found.supertypes);
            if follows_annotations {
                // The JVM drops an annotation whose class is missing.
                let exists =
                    |annotation: &String| annotation.starts_with(wanted) || self.header(annotation).is_some();
                waiting.extend(found.annotations.into_iter().filter(exists));
            }
        }
        false
    }

    /// What a scanner goes by once it has picked a class. Spring leaves out those written inside a test.
    #[doc(hidden)]
    pub fn scanned_fingerprint(&self, class: &str, filter: ScanFilter<'_>) -> Fingerprint {
        let mut hash = Fingerprinter::default();
        let own = match filter {
            ScanFilter::Component(_) => self.candidate_fingerprint(class),
            _ => self.annotated_fingerprint(class),
        };
        hash.add_number(own.0);
        for outer in self.closure(class, |class| class.outer.as_deref().into_iter().collect()).iter().skip(1)
        {
            for class in self.lineage(&outer.name).iter() {
                hash.add_number(class.method_annotations.0);
                for &annotation in &class.class_annotations {
                    hash.add(class.text(annotation));
                }
            }
        }
        hash.finish()
    }

    pub(crate) fn annotated_fingerprint(&self, class: &str) -> Fingerprint {
        self.sum_as_reflected(class, |class| class.annotated)
    }

    /// What decides whether a component becomes a bean. If it does, Spring reflects on its members.
    fn candidate_fingerprint(&self, class: &str) -> Fingerprint {
        self.sum_as_reflected(class, |class| {
            Fingerprinter::default()
                .add_number(class.header.0)
                .add_number(class.method_annotations.0)
                .finish()
        })
    }

    /// Sums one part of the class and of its supertypes, and all of each annotation that they have.
    pub(crate) fn sum_as_reflected(
        &self,
        class: &str,
        part: fn(&ClassSummary) -> Fingerprint,
    ) -> Fingerprint {
        let mut hash = Fingerprinter::default();
        for class in self.seen_by_reflection(class) {
            let is_annotation = class.flags & flags::ANNOTATION != 0;
            hash.add_number(if is_annotation { class.members.fingerprint } else { part(&class) }.0);
        }
        hash.finish()
    }

    /// The supertypes and annotations of any class, without its members.
    fn header(&self, name: &str) -> Option<LibraryClass> {
        let (supertypes, annotations) = match self.summary(name) {
            Some(own) => {
                let annotations = own.class_annotations.iter().map(|&name| own.text(name).to_owned());
                (own.supertypes.clone(), annotations.collect())
            }
            None => {
                self.library_class(name).map(|class| (class.supertypes.clone(), class.annotations.clone()))?
            }
        };
        Some(LibraryClass { supertypes, annotations, members: Vec::new() })
    }
}
