package dev.granary.e2e.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CompletionTest {
    private static final String PRESS_TAB = """
            source completion.bash
            COMP_LINE=$1; COMP_WORDS=($1); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
            _complete_granary 2>/dev/null; echo -n "${COMPREPLY[*]}"
            """;

    @TempDir
    private Path folder;

    @Test
    void bashCompletesCommandsAndOptions() throws IOException {
        Files.writeString(
                folder.resolve("completion.bash"),
                new Cli(folder).run("completion").out());
        assertThat(complete("./granary serv")).isEqualTo("server service");
        assertThat(complete("./granary server --fl")).isEqualTo("--flight-port");
        assertThat(complete("./granary backup ver")).isEqualTo("verify");
    }

    private String complete(String line) throws IOException {
        Process bash = new ProcessBuilder("bash", "-c", PRESS_TAB, "bash", line)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        return new String(bash.getInputStream().readAllBytes(), UTF_8);
    }
}
