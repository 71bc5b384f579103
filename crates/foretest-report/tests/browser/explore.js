write(`images made from text: ${document.images.length}`);
say("failure", "#failures details");
say("timeline", "#timeline-chart p");
say("first failure's mark", "#timeline-chart text.failed");
say("caught", "#caught-chart p");
say("unreached", "#unreached ul");

write(`nodes: ${document.querySelectorAll(".node").length}`);
press("#node-0-0");
say("a change", "#why p");
press("#node-1-0");
say("a class", "#why");
press("#node-2-0");
say("a test", "#why");
write(`focus stays on: ${document.activeElement.id}`);
press("#layer-0-next");
say("more changes", "#network-picture .pager");

say("rows", "#tests-pager");
press("#sort-5");
say("slowest", "#tests-table tbody tr");
document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "/", bubbles: true }));
document.activeElement.value = "part89test FAILED";
document.activeElement.dispatchEvent(new Event("input"));
say("found", "#tests-table tbody");

say("saved", "#trends h3");
say("flaky", "#trends tbody");
const background = () => getComputedStyle(document.body).backgroundColor;
const before = background();
press("#theme");
write(`theme changed: ${background() !== before}`);
