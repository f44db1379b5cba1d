"""A planned test: its table, its advice, its report, and the experiment behind them."""

import functools
from collections.abc import Mapping, Sequence

from workbench.base.data_table import Table, table
from workbench.base.declare import InputError
from workbench.base.declare.keywords import checks_keys
from workbench.experiment import Experiment
from workbench.features.abtest.finished.protocol import FILE_NAME, Protocol
from workbench.features.abtest.pages.page import ReportPage
from workbench.features.abtest.pages.reported import Reported
from workbench.features.abtest.planning import explaining
from workbench.features.abtest.planning.brief import Brief, variants_of
from workbench.features.abtest.planning.charts import DASHES_NOTE, power_chart
from workbench.features.abtest.planning.fixed_size import visitors_each
from workbench.features.abtest.planning.forecast import RUNS, Forecast, forecasts
from workbench.figures.figure import Figure
from workbench.testbeds.data import Data

TABLE, REPORT = "plan.csv", "plan.html"
Values = Sequence[float | str] | str


@checks_keys
def plan(
    rates: Values | None = None,
    per_day: int | str | None = None,
    *,
    alpha: float | str = 0.05,
    power: float | str = 0.8,
    means: Values | None = None,
    sd: Values | float | None = None,
    data: Data | None = None,
    names: Sequence[str] | str | None = None,
    delay: int | str = 0,
    weekend: float | str = 0.0,
    split: Sequence[float] | Mapping[str, float] | str | None = None,
    better: str | None = None,
) -> "PlannedTest":
    """Size a test, and simulate five ways to run it. A share may be written as 0.05 or "5%".

    Args:
        rates: each variant's conversion rate, the control's first.
        per_day: visitors a day, over all variants.
        alpha: the allowed chance of naming a winner among equal variants.
        power: the wanted chance that the best variant beats the control.
        means: in place of rates, each variant's mean amount per visitor, such as revenue or clicks.
        sd: with means, the standard deviation of one visitor's amount: one, or one each.
        data: in place of rates or means, a `Data` testbed to take them from.
        names: of the variants; by default A, B and so on.
        delay: days until a visitor's result is known.
        weekend: how much higher results are on Saturday and Sunday, such as "-30%".
        split: the variants' shares of the traffic, such as [90, 10]; by default even.
        better: "more" by default, or "less", as for a rate of churn.
    """
    if per_day is None:
        raise InputError("per_day: say how many visitors come in a day")
    variants = {"rates": rates, "means": means, "sd": sd}
    if data is not None:
        if any(value is not None for value in variants.values()):
            raise InputError("data: stands in place of rates, means and sd, so give only one")
        variants = variants_of(data, better)
    conditions = {"alpha": alpha, "power": power, "delay": delay, "weekend": weekend}
    named = {} if names is None else {"names": names}
    brief = Brief.typed(
        {"better": better} | variants | conditions | named | {"per_day": per_day, "split": split}
    )
    (forecast,) = forecasts(brief, in_stages=False)
    return PlannedTest(forecast)


class PlannedTest(Reported):
    """The plan of a test. `recommendation` says what to do, and `strategies` is its table."""

    _report_name = REPORT
    _table_names = (TABLE, FILE_NAME)

    def __init__(self, forecast: Forecast) -> None:
        self.forecast = forecast
        self.advice = explaining.advice(forecast)
        self.visitors_each = visitors_each(forecast.brief)  # per variant, for a fixed-length test

    @property
    def is_final(self) -> bool:
        return self.forecast.runs >= RUNS

    @property
    def recommendation(self) -> str:
        return f"{self.advice.headline}. {self.advice.promise} {self.advice.price}"

    @functools.cached_property
    def strategies(self) -> Table:
        prospects = self.forecast.prospects
        columns: dict[str, object] = {
            "strategy": [strategy.name for strategy in prospects],
            "visitors": [one.days * self.forecast.brief.per_day for one in prospects.values()],
        }
        for name in (
            "days",
            "power",
            "false_wins",
            "lost",
            "last_day",
            "days_if_equal",
            "outright",
        ):
            columns[name] = [getattr(one, name) for one in prospects.values()]
        return table(len(prospects), columns)

    @property
    def protocol(self) -> Protocol:
        """The recommended test's variants, split and p-value limits, for its later analysis."""
        brief = self.forecast.brief
        _, looks = explaining.recommended(self.forecast)
        return Protocol(
            variants=brief.labels,
            split=tuple(brief.shares.tolist()),
            better=brief.better,
            per_day=brief.per_day,
            days=tuple(looks.look_days()),
            limits=tuple(looks.limits(brief.variants)),
        )

    @functools.cached_property
    def chart(self) -> Figure:
        return power_chart(self.forecast, self.advice.strategy)

    @property
    def experiment(self) -> Experiment:
        """An experiment that runs the strategies as agents, on the plan's rates or means."""
        forecast = self.forecast
        traffic = forecast.traffic
        agents = forecast.design.agents(traffic)
        experiment = traffic.experiment(forecast.brief.values, agents, forecast.horizon, RUNS)
        step = "a visitor" if traffic.group == 1 else f"{traffic.group:,.6g} visitors"
        scale = f"A step is {step}, and a day {traffic.pulls_per_day:,} steps."
        description = f"{explaining.subject(forecast.brief)[:900]}. {scale}"
        return experiment.replace(title="A/B test plan", description=description)

    def report(self) -> str:
        """Return one page of HTML, for a reader who knows no statistics."""
        forecast = self.forecast
        advice = self.advice
        page = ReportPage(f"Test plan: {explaining.subject(forecast.brief)}", advice.headline)
        page.paragraph(advice.promise, "lead")
        page.paragraph(advice.price, "advice")
        for caution in explaining.cautions(forecast):
            page.paragraph(caution, "caution")
        page.heading("What to do")
        page.points(explaining.steps(forecast))
        page.table(explaining.schedule(forecast))
        page.heading("Five ways to run it")
        page.table(explaining.comparison(forecast))
        page.figure(self.chart, height=200)
        page.points([DASHES_NOTE, *explaining.alternatives(forecast)], "muted")
        size = explaining.fixed_size(forecast.brief, self.visitors_each)
        page.paragraph(f"{size}. {explaining.method(forecast)}", "muted")
        return page.html()

    @property
    def _tables(self) -> dict[str, Table]:
        return {TABLE: self.strategies}

    def _texts(self) -> dict[str, str]:
        return {FILE_NAME: self.protocol.to_toml()} | super()._texts()
