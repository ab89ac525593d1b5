package dev.granary.e2e.docs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.granary.client.Folders;
import dev.granary.e2e.Apps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Runs the examples of every page as a reader would. CONTRIBUTING.md has the rules for writing them. */
class DocsExamplesTest {
    @TempDir
    private Path checkout;

    /** With the server that the index starts. */
    private Terminal sample;

    /** With the servers that the present page started last, if it started any. */
    private Terminal own;

    private Page present;

    @TestFactory
    List<DynamicTest> examples() throws IOException {
        Terminal.furnish(checkout);
        sample = new Terminal(checkout);
        String wanted =
                Page.README + "|" + Page.INDEX + "|.*/(" + System.getProperty("granary.docs.pages", ".*") + ")\\.md";
        List<DynamicTest> tests = new ArrayList<>();
        for (Page page : Page.all()) {
            if (page.name().matches(wanted)) {
                page.examples().forEach(example -> tests.add(dynamicTest(example.place(), () -> run(page, example))));
            }
        }
        return tests;
    }

    @AfterEach
    void stopServers() throws IOException {
        try {
            stopOwnServers();
        } finally {
            sample.close();
            // JUnit would warn of each link that leads out of the folder.
            Folders.delete(checkout);
        }
    }

    private void run(Page page, Example example) throws IOException, InterruptedException {
        example.excuse().ifPresent(why -> Assumptions.abort(example.place() + " is not run: " + why));
        if (!page.equals(present)) {
            turnTo(page);
        }
        if (example.startsServer() && !page.name().equals(Page.INDEX)) {
            stopOwnServers();
            own = new Terminal(checkout);
        }
        Terminal terminal = own == null ? sample : own;
        assertThat(example.language()).as("the language of " + example.place()).isIn("sh", "sql");
        Terminal.Outcome outcome =
                example.language().equals("sh") ? terminal.shell(example.code()) : terminal.sql(example.code());

        String story = "%s\n%s\nprinted\n%s\n".formatted(example.place(), example.code(), outcome.output());
        assertThat(outcome.failed()).as(story + "and failed").isEqualTo(example.mustFail());
        assertThat(Example.steadyPartOf(outcome.output())).as(story).contains(Example.steadyPartOf(example.output()));
    }

    private void turnTo(Page page) throws IOException {
        present = page;
        stopOwnServers();
        sample.endSession();
        if (page.links().contains("README.md#running-the-examples")) {
            Terminal.Outcome outcome = sample.sql(Files.readString(Apps.HOME.resolve("examples/sample.sql")));
            assertThat(outcome.failed()).as("sample.sql: " + outcome.output()).isFalse();
        }
    }

    private void stopOwnServers() throws IOException {
        Terminal last = own;
        own = null;
        if (last != null) {
            last.close();
        }
    }
}
