package dev.granary.cli.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.granary.cli.terminal.Output;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.error.Position;
import dev.granary.sql.parse.Script;
import dev.granary.sql.parse.SqlText;
import java.io.OutputStream;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VariablesTest {
    private final Variables variables = new Variables();
    private final ClientCommands commands =
            new ClientCommands(variables, note -> {}, new Output(OutputStream.nullOutputStream()));
    private final ClientCommands.Runner runner = new ClientCommands.Runner() {
        @Override
        public void include(Path file, boolean besideRunning) {}

        @Override
        public void exit(Ending ending) {}
    };

    @Test
    void aCommandBeginsOnlyWhereAStatementCould() {
        assertThat(Script.split(
                        "PROMPT it's\nUPDATE t\nSET def = 1,\nrem = 2; SET ROLE\na;\nexit", ClientCommands.START))
                .containsExactly(
                        new SqlText("PROMPT it's", new Position(1, 1)),
                        new SqlText("UPDATE t\nSET def = 1,\nrem = 2", new Position(2, 1)),
                        new SqlText("SET ROLE\na", new Position(4, 10)),
                        new SqlText("exit", new Position(6, 1)));
        assertThat(Script.isComplete("DEFINE a = 1", ClientCommands.START)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "DEFINE a = 1; DELETE FROM t",
                "DEFINE a",
                "UNDEFINE a; COMMIT",
                "SET ECHO OFF; COMMIT",
                "SET AUTOCOMMIT ON",
                "SET DEFINE x",
                "WHENEVER SQLERROR EXIT COMMIT",
                "COLUMN a FORMAT 99; DELETE FROM t",
                "@a; DELETE FROM t",
                "COMPUTE SUM OF a ON REPORT",
                "EXIT 256"
            })
    void refusesWhatItWouldNotCarryOut(String line) {
        assertThatThrownBy(() -> commands.run(line, runner)).isInstanceOf(GranaryException.class);
    }

    @Test
    void noticesAPasswordWhoseVariableIsMissing() {
        String link = "CREATE DATABASE LINK a CONNECT TO b IDENTIFIED BY \"&pw\" USING 'c'";

        assertThat(variables.leavesPassword(link)).isTrue();
        assertThat(variables.leavesPassword(link.replace("&pw", "a&b"))).isFalse();
        commands.run("DEFINE pw = x", runner);
        assertThat(variables.leavesPassword(link)).isFalse();
    }

    @Test
    void anErrorDoesNotQuoteADefinition() {
        GranaryException error = new GranaryException(ErrorCode.SYNTAX_ERROR, "Wrong").at(new Position(1, 1));

        assertThat(ErrorReport.of(error, "DEFINE pw = open sesame")).doesNotContain("sesame");
    }
}
