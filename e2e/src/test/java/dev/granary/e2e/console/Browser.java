package dev.granary.e2e.console;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** Headless Chromium on the console. Selectors and labels are looked for in what is shown, and are waited for. */
final class Browser implements AutoCloseable {
    private static final Duration LIMIT = Duration.ofMinutes(1);
    private static final Duration POLL = Duration.ofMillis(20);
    private static final String SHOWN = "[...document.querySelectorAll(arguments[0])].filter(e => e.checkVisibility())";

    private final ChromeDriver driver;

    Browser(Path downloads) {
        ChromeOptions options = new ChromeOptions()
                .setBinary(program("chromium").orElseThrow())
                .addArguments(
                        "--headless",
                        // The sandbox refuses to run as root, as containers often do. Only the console is visited.
                        "--no-sandbox",
                        "--window-size=1280,900",
                        "--disable-gpu",
                        "--disable-dev-shm-usage",
                        "--disable-quic",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync")
                .setExperimentalOption("prefs", Map.of("download.default_directory", downloads.toString()));
        driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(program("chromedriver").orElseThrow())
                        .build(),
                options);
    }

    static boolean isInstalled() {
        return program("chromium").isPresent() && program("chromedriver").isPresent();
    }

    private static Optional<File> program(String name) {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator))
                .map(folder -> new File(folder, name))
                .filter(File::canExecute)
                .findFirst();
    }

    /** Repeats the check until it passes, since a page may redraw or reload under it, and fails as it last did. */
    static void eventually(Runnable check) {
        for (Instant end = Instant.now().plus(LIMIT); ; LockSupport.parkNanos(POLL.toNanos())) {
            try {
                check.run();
                return;
            } catch (AssertionError | WebDriverException failure) {
                if (Instant.now().isAfter(end)) {
                    throw failure;
                }
            }
        }
    }

    void open(String url) {
        driver.get(url);
    }

    Object script(String source, Object... arguments) {
        return driver.executeScript(source, arguments);
    }

    /** What each matching element reads as now, with its cells and lines set apart by blanks. */
    List<String> texts(String selector) {
        return ((List<?>) script("return " + SHOWN + ".map(e => e.innerText.replace(/\\s+/g, ' ').trim())", selector))
                .stream().map(String::valueOf).toList();
    }

    /** Waits for a matching element that holds all the parts. */
    void see(String selector, String... parts) {
        eventually(() -> assertThat(texts(selector))
                .as(() -> selector + " on a page with " + texts(".problem"))
                .anySatisfy(text -> assertThat(text).contains(parts)));
    }

    /** Clicks the first matching element that is enabled and has the text in it. */
    void click(String selector, String text) {
        eventually(() -> find(selector, text).click());
    }

    void press(String label) {
        click("button, a", label);
    }

    void type(String selector, CharSequence... keys) {
        eventually(() -> find(selector, "").sendKeys(keys));
    }

    void retype(String selector, CharSequence... keys) {
        eventually(() -> find(selector, "").clear());
        type(selector, keys);
    }

    void choose(String selector, String option) {
        eventually(() -> assertThat(find(selector, option).findElements(By.xpath("option[. = '" + option + "']")))
                .singleElement()
                .satisfies(WebElement::click));
    }

    /** Script errors and breaches of the content security policy since the last call. */
    List<String> complaints() {
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .map(LogEntry::getMessage)
                .filter(message -> !message.matches(".*/v1/.* Failed to load resource.*"))
                .toList();
    }

    void screenshot(Path file) throws IOException {
        Files.createDirectories(file.getParent());
        Files.write(file, driver.getScreenshotAs(OutputType.BYTES));
    }

    private WebElement find(String selector, String text) {
        Object found = script(
                "return " + SHOWN + ".find(e => !e.matches(':disabled') && e.textContent.includes(arguments[1]))",
                selector,
                text);
        assertThat(found).as("%s with '%s'", selector, text).isNotNull();
        return (WebElement) found;
    }

    @Override
    public void close() {
        driver.quit();
    }
}
