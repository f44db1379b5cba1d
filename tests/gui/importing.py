"""Driving the import dialog."""

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.gui.driving import click, pump, settle


def drop(window, path):
    mime = QMimeData()
    mime.setUrls([QUrl.fromLocalFile(str(path))])
    keys = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, mime, *keys))
    settle(window)


def give_role(preview, column, role):
    header = preview.sheet.horizontalHeader()
    place = QPoint(header.sectionViewportPosition(column) + 20, header.height() - 10)
    QTest.mouseClick(header.viewport(), Qt.MouseButton.LeftButton, pos=place)
    menu = QApplication.activePopupWidget()
    action = next(action for action in menu.actions() if action.text().startswith(role))
    menu.close()
    action.trigger()
    pump()


def click_row_number(preview, place):
    header = preview.sheet.verticalHeader()
    spot = QPoint(8, header.sectionViewportPosition(place) + 8)
    QTest.mouseClick(header.viewport(), Qt.MouseButton.LeftButton, pos=spot)


def click_answer(answers, text):
    click(next(one for one in answers.buttons if one.isVisible() and one.text() == text))
