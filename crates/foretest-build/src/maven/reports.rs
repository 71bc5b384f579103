//! Surefire's XML reports.

use foretest_core::SuiteKey;
use foretest_core::event::Status;
use quick_xml::DeError;
use serde::Deserialize;

use crate::inside::Case;

const LONGEST_OUTPUT: usize = 16 << 10;

#[derive(Deserialize)]
struct Report {
    #[serde(rename = "@name", default)]
    name: String,
    #[serde(default)]
    testcase: Vec<TestCase>,
}

#[derive(Deserialize)]
struct TestCase {
    #[serde(rename = "@classname")]
    class: Option<String>,
    #[serde(rename = "@name", default)]
    name: String,
    #[serde(rename = "@time", default)]
    time: String,
    #[serde(rename = "$value", default)]
    details: Vec<Detail>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Detail {
    #[serde(alias = "error")]
    Failure(Text),
    #[serde(alias = "flakyError")]
    FlakyFailure(Text),
    Skipped(Text),
    #[serde(rename = "system-out", alias = "system-err")]
    Output(Text),
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Text {
    #[serde(rename = "$text")]
    text: String,
    #[serde(rename = "stackTrace")]
    stack_trace: String,
}

pub(super) fn cases(xml: &str, suite: &SuiteKey) -> Result<Vec<Case>, DeError> {
    let report: Report = quick_xml::de::from_str(xml)?;
    let case = |found: TestCase| {
        let class = found.class.filter(|class| !class.is_empty()).unwrap_or_else(|| report.name.clone());
        let mut case = Case {
            suite: suite.clone(),
            // `reportNameSuffix` follows in brackets.
            class: class.split('(').next().unwrap_or_default().into(),
            name: found.name,
            seconds: found.time.replace(',', "").parse().unwrap_or_default(),
            ..Case::default()
        };
        for detail in found.details {
            match detail {
                Detail::Failure(failure) => (case.status, case.trace) = (Status::Failed, failure.text),
                Detail::FlakyFailure(first) => {
                    (case.status, case.trace) = (Status::Flaky, first.stack_trace + &first.text)
                }
                Detail::Skipped(reason) => (case.status, case.trace) = (Status::Skipped, reason.text),
                Detail::Output(output) => case.output.extend(output.text.chars().take(LONGEST_OUTPUT)),
                Detail::Other => {}
            }
        }
        case
    };
    Ok(report.testcase.into_iter().map(case).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_outcome_is_read() {
        let xml = r#"<testsuite name="a.T"><properties><property name="x" value="y"/></properties>
            <testcase name="passes" classname="a.T(suffix)" time="1,000.5"/>
            <testcase name="fails" classname="a.T"><error message="m">a.Boom: 1 &lt; 2</error>
              <rerunError><stackTrace>again</stackTrace></rerunError><system-out><![CDATA[said]]></system-out></testcase>
            <testcase name="skips" classname="a.T"><skipped/></testcase>
            <testcase name="wavers"><flakyFailure><stackTrace>once</stackTrace><system-out>x</system-out></flakyFailure></testcase>
            </testsuite>"#;
        let cases = cases(xml, &SuiteKey::default()).unwrap();
        let statuses: Vec<_> = cases.iter().map(|case| case.status).collect();
        assert_eq!(statuses, [Status::Passed, Status::Failed, Status::Skipped, Status::Flaky]);
        assert!(cases.iter().all(|case| case.class == "a.T"));
        assert_eq!(
            (cases[0].seconds, &*cases[1].trace, &*cases[1].output),
            (1000.5, "a.Boom: 1 < 2", "said")
        );
    }

    #[test]
    fn a_report_that_is_still_being_written_is_not_read() {
        assert!(cases(r#"<testsuite><testcase name="a"/>"#, &SuiteKey::default()).is_err());
    }
}
